import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { watchMemory } from "../../src/system/memory-limit.ts";
import { startProcess } from "../../src/system/process.ts";

const MIB = 2 ** 20;

/** A shell whose child, as helm is kustomize's, holds this much. */
async function holding(mebibytes: number) {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const script = `const held = Buffer.alloc(${mebibytes * MIB}, 1); console.log(); setInterval(() => held, 1000)`;
  const args = ["-c", '"$0" -e "$1"; exit', process.execPath, script];
  const child = startProcess("sh", args, { env: process.env, signal: controller.signal });
  await once(child.stdout, "data");
  return child.pid;
}

afterEach(() => void vi.restoreAllMocks());

// Linux has the `ps` that macOS is asked through.
describe.each([...new Set([process.platform, "darwin"] as const)])("on %s", (platform) => {
  test("a process group past the limit is reported once; one within it, or no longer watched, never", async () => {
    const [large, small] = await Promise.all([holding(200), holding(1)]);
    vi.spyOn(process, "platform", "get").mockReturnValue(platform);
    const reported: string[] = [];
    onTestFinished(watchMemory(small, 150 * MIB, () => reported.push("small")));
    watchMemory(large, 150 * MIB, () => reported.push("stopped"))();
    await new Promise((resolve) => watchMemory(large, 150 * MIB, () => resolve(reported.push("large"))));
    await setTimeout(400);
    expect(reported).toEqual(["large"]);
  });
});
