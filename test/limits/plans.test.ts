import { expect, test } from "vitest";
import { wetdiff } from "../support/cli.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";

test("a small plan of many wrong items is refused within 128 MiB of heap", async () => {
  const cwd = writeFiles(temporaryFolder(), { "plan.json": `{"applications":[${"{},".repeat(300_000)}{}]}` });
  const env = { NODE_OPTIONS: "--max-old-space-size=128" };
  const { code, stderr } = await wetdiff(["merge", "plan.json"], { cwd, env });
  expect([code, stderr]).toEqual([2, expect.stringContaining("plan.json is not a plan")]);
});
