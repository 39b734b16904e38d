import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { blockers, INVALID_FILE, outcomes, valueFile } from "../plan/support.ts";
import { readFiles, temporaryFolder, writeFiles } from "../support/files.ts";
import { helmThat } from "../support/helm.ts";
import { createPullRequest } from "../support/repository.ts";
import { CLI, createChartChange, PLAIN } from "./support.ts";

const repo = createChartChange();
const WAIT = { timeout: 60_000, interval: 20 };

/** Starts wetdiff from a shell, which first runs `prelude`. It must leave its temporary folder empty. */
function start(
  flags: string[],
  { command = ["diff", "--head", "HEAD"], cwd = repo, prelude = ":", cache = temporaryFolder() } = {},
) {
  const scratch = temporaryFolder();
  const args = [CLI, ...command, "--offline", "--format", "json", "--cache-dir", cache, ...flags];
  const env = { ...process.env, TMPDIR: scratch };
  const child = spawn("sh", ["-c", `${prelude}; exec "$@"`, "sh", process.execPath, ...args], { cwd, env });
  const end = async () => {
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout).catch(() => ""),
      text(child.stderr),
      once(child, "close"),
    ]);
    expect(fs.readdirSync(scratch)).toEqual([]);
    return { code, stderr, plan: stdout && JSON.parse(stdout) };
  };
  return { child, ended: end() };
}

function isRunning(pid: string) {
  // A container may have no init to reap an orphan.
  return new RegExp(`^ *${pid} +[^Z ]`, "m").test(
    execFileSync("ps", ["-A", "-o", "pid=", "-o", "stat="], { encoding: "utf8" }),
  );
}

test.concurrent("a renderer that is killed midway is our fault, and its part of the output is never kept", async () => {
  const { flags, folder } = helmThat(`echo '${valueFile("half")}'; kill -KILL $$`);
  const cache = temporaryFolder();
  const { code, plan } = await start(flags, { cache }).ended;
  expect([code, blockers(plan)]).toEqual([2, ["not-evaluated shop"]]);
  expect(outcomes(plan)).toMatchObject({ shop: "skipped", "web-staging": "changed" });
  writeFiles(folder, { mended: "" });
  expect(outcomes((await start(flags, { cache }).ended).plan).shop).toBe("changed");
});

test.concurrent.for([
  ["SIGTERM", 143],
  ["SIGINT", 130],
] as const)("%s ends the renderers and what they started, and prints no verdict", async ([signal, code]) => {
  const { flags, folder } = helmThat("sleep 100 &\necho $$ $! >> pids\nwait");
  const { child, ended } = start(flags);
  const pids = () => fs.readFileSync(path.join(folder, "pids"), "utf8").match(/\d+/g) ?? [];
  await vi.waitFor(() => expect(pids().some(isRunning)).toBe(true), WAIT);
  child.kill(signal);
  expect(await ended).toEqual({ code, plan: "", stderr: "" });
  await vi.waitFor(() => expect(pids().filter(isRunning)).toEqual([]), WAIT);
});

test.concurrent("a closed pipe changes no verdict", async () => {
  const { child, ended } = start([], { cwd: createPullRequest(PLAIN, { "apps/web-staging/map.yaml": INVALID_FILE }) });
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 1, stderr: "" });
});

describe.concurrent("a disk that takes no more", () => {
  // A write past the limit on a file's size fails as it does on a full disk. The unit is 512 bytes.
  const limit = (blocks: number) => `trap '' XFSZ; ulimit -f ${blocks}`;

  test("of a source is our fault, and says what to do", async () => {
    const cwd = createChartChange({ "apps/shop/templates/large.yaml": { repeat: [["#\n", 50_000]] } });
    const { code, plan } = await start([], { cwd, prelude: limit(64) }).ended;
    expect([code, blockers(plan)]).toEqual([2, ["not-evaluated shop"]]);
    expect(plan.findings[0].message).toMatch(/disk space/);
  });

  test("of a rendered tree leaves no part of a file", async () => {
    const out = temporaryFolder();
    const command = ["render", "--ref", "main", "--env", "staging", "--out", out];
    const { code, stderr } = await start([], { command, prelude: limit(0) }).ended;
    expect([code, stderr, readFiles(out)]).toEqual([2, expect.stringContaining("The tree is incomplete"), {}]);
  });

  test("of the report is no pass", async () => {
    const prelude = `${limit(1)}; exec > "${temporaryFolder()}/plan.json"`;
    const cwd = createPullRequest(PLAIN, { "apps/web-staging/map.yaml": valueFile("two") });
    const { code, stderr } = await start([], { cwd, prelude }).ended;
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^wetdiff: The report could not be written: .*\n$/)]);
  });
});

test("a cache that is shared, damaged or unusable gives the same plan", async () => {
  const cache = temporaryFolder();
  const [first, second] = await Promise.all([start([], { cache }).ended, start([], { cache }).ended]);
  expect([first.code, outcomes(first.plan).shop]).toEqual([0, "changed"]);
  expect(second).toEqual(first);

  const entries = Object.entries(readFiles(cache));
  expect(entries.length).toBeGreaterThan(1);
  for (const damage of [
    (bytes: string) => bytes.slice(0, bytes.length / 2),
    (bytes: string) => bytes.replaceAll("two", "one"),
  ]) {
    for (const [name, bytes] of entries) fs.writeFileSync(path.join(cache, name), damage(bytes), "latin1");
    expect(await start([], { cache }).ended).toEqual(first);
  }
  expect(await start([], { cache: path.join(cache, entries[0][0]) }).ended).toEqual(first);
});
