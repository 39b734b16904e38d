import { expect, test, vi } from "vitest";
import { chart, faultOf, packed, prepare } from "../render/support.ts";
import { MIB, pastLimit } from "./support.ts";

// A smaller limit, so that the test leaves the machine its memory.
vi.mock(import("../../src/support/limits.ts"), async (original) => ({
  ...(await original()),
  MAX_SUBCHART_BYTES: 3 * 2 ** 20,
}));

test("packed subcharts that are each within the limit, and together past it, are refused", async () => {
  const archives = ["a", "b", "c", "d"].map((name) => [
    `app/charts/${name}.tgz`,
    { base64: packed({ ...chart(name, "{}"), [`${name}/filler`]: "x".repeat(MIB) }, name).toString("base64") },
  ]);
  const files = { ...chart("app", "{}"), ...Object.fromEntries(archives) };
  expect(await faultOf(prepare(files, { path: "app" }))).toEqual(pastLimit("3 MiB in all"));
});
