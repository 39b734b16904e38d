import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { expect, it, onTestFinished, vi } from "vitest";
import { openLauncher } from "../../src/system/launcher.ts";
import { temporaryFolder } from "../support/files.ts";

function open(limits = {}) {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const launch = openLauncher({ env: { PATH: process.env.PATH }, signal: controller.signal, ...limits });
  const cwd = temporaryFolder();
  const script = (code: string, ...args: string[]) => launch("/bin/sh", ["-c", code, "sh", ...args], cwd);
  return { launch, script, cwd, controller };
}

it("hands over any argument as it is, and runs none", async () => {
  const { script, cwd } = open();
  const syntax = [
    "$(touch ran)",
    "`touch ran`",
    "; touch ran",
    "'",
    '"',
    "\\",
    " ",
    "*",
    "$HOME",
    "%s",
    "-n",
    "~",
    "#",
  ];
  const plain = fc.array(fc.oneof(fc.constantFrom(...syntax), fc.string({ minLength: 1 })), {
    minLength: 1,
    maxLength: 4,
  });
  const any = fc.array(fc.constantFrom(...syntax, "\n", "\t", "é", "\x81"), { maxLength: 4 });
  const word = fc.oneof({ arbitrary: plain, weight: 9 }, { arbitrary: any, weight: 1 }).map((parts) => parts.join(""));
  const property = fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 5 }), async (args) => {
    const { stdout } = await script(String.raw`printf '%s\0' "$@"`, ...args);
    expect(stdout.toString().split("\0").slice(0, -1)).toEqual(args);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
  expect(fs.readdirSync(cwd)).toEqual([]);
});

it("keeps each run's folder, output, complaint and status apart, from one parent", async () => {
  const { script, cwd } = open();
  const first = await script("echo $PPID; pwd; head -c 300000 /dev/zero; cat; printf '100%% wrong' >&2; exit 3");
  const second = await script("echo $PPID");
  expect(first).toMatchObject({ end: "exited", code: 3, stderr: "100% wrong" });
  expect(first.stdout.toString()).toBe(`${second.stdout.toString()}${fs.realpathSync(cwd)}\n${"\0".repeat(300_000)}`);
  expect(second).toMatchObject({ end: "exited", code: 0, stderr: "" });
});

it.each([
  ["killed", "kill -9 $$"],
  ["killed", "kill -9 0"],
  ["timeout", "sleep 300"],
  ["overflow", "exec yes"],
])("ends as %s on `%s`, and goes on to the next", async (end, code) => {
  const { script } = open(end === "timeout" ? { timeoutMs: 2000 } : { maxBytes: 1000 });
  expect(await script(code)).toMatchObject({ end, code: undefined });
  expect((await script("echo next")).stdout.toString()).toBe("next\n");
});

it("takes neither a missing program nor a missing folder for a program's own failure", async () => {
  const { launch, cwd } = open();
  expect(await launch(path.join(cwd, "absent"), [], cwd)).toMatchObject({ end: "missing", code: undefined });
  expect(await launch("/bin/sh", ["-c", "true"], path.join(cwd, "absent"))).toMatchObject({ code: undefined });
});

it("leaves no process after an abort", async () => {
  const { script, cwd, controller } = open();
  const running = script("echo $$ $PPID > new; mv new pids; exec sleep 300");
  const pids = await vi.waitFor(() => fs.readFileSync(path.join(cwd, "pids"), "utf8"), { timeout: 60_000 });
  controller.abort(new Error("cancelled"));
  await expect(running).rejects.toThrow("cancelled");
  for (const pid of pids
    .trim()
    .split(" ")
    .map(Number)
    .filter((each) => each !== process.pid))
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), { timeout: 60_000 });
});
