import fs from "node:fs";
import path from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { openHost } from "../../src/system/host.ts";
import { runProcess } from "../../src/system/process.ts";
import { temporaryFolder } from "../support/files.ts";

it("never takes a program from the working folder, which holds the pull request's files", async () => {
  const cwd = temporaryFolder();
  fs.writeFileSync(path.join(cwd, "git"), "#!/bin/sh\necho planted\n", { mode: 0o755 });
  const { stdout } = await runProcess("git", ["--version"], { cwd, env: { PATH: `.::${process.env.PATH}` } });
  expect(stdout.toString()).toContain("git version");
  expect(await runProcess("git", [], { cwd, env: { PATH: "." } })).toMatchObject({ end: "missing" });
});

it("ends on an abort though a process that has left the group holds its output open", async () => {
  const [note, controller] = [path.join(temporaryFolder(), "pid"), new AbortController()];
  const script = `const { pid } = require("child_process").spawn("sleep", ["300"], { detached: true, stdio: "inherit" });
    fs.writeFileSync("${note}.new", String(pid));
    fs.renameSync("${note}.new", "${note}");`;
  const running = runProcess(process.execPath, ["-e", script], { env: process.env, signal: controller.signal });
  const pid = await vi.waitFor(() => Number(fs.readFileSync(note, "utf8")), { timeout: 60_000 });
  onTestFinished(() => void process.kill(pid));
  controller.abort(new Error("cancelled"));
  await expect(running).rejects.toThrow("cancelled");
});

it("starts no run that has already been cancelled", () => {
  expect(() => openHost({ env: {}, signal: AbortSignal.abort(new Error("cancelled")) })).toThrow("cancelled");
});
