import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { pullRequest } from "../action/support/events.ts";
import { startHub } from "../action/support/server.ts";
import { runAction } from "../action/support/runner.ts";
import { DIST } from "../support/cli.ts";
import { temporaryFolder } from "../support/files.ts";
import type { Subject } from "./subjects.ts";

export interface Measure {
  seconds: number;
  /** The processes that it started. */
  processes: number;
  /** Its own peak, without those processes. */
  mebibytes?: number;
  /** The exit status, which tells whether the time is that of the whole job. */
  status?: number | string;
}

const PROBE = fileURLToPath(new URL("probe.cjs", import.meta.url));

/** Runs the built CLI, whose report goes to the file `output`. */
export function measureCli(subject: Subject, args: string[], options: { online: boolean; cache: string }) {
  const [probe, output] = [openProbe(), path.join(temporaryFolder(), "report")];
  const flags = ["--repo", subject.repo, "--cache-dir", options.cache, ...(options.online ? [] : ["--offline"])];
  const report = fs.openSync(output, "w");
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [path.join(DIST, "cli.js"), ...args, ...flags], {
    env: { ...process.env, ...probe.env },
    stdio: ["ignore", report, "pipe"],
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - start) / 1000;
  fs.closeSync(report);
  // A fleet whose Applications are all skipped renders to nothing, and that is a result.
  if (status === null || (status === 2 && fs.statSync(output).size === 0))
    throw new Error(`wetdiff ${args.join(" ")} gave no report: ${stderr.toString()}`);
  return { seconds, status, output, ...probe.read() };
}

/** The Action's main and post steps on a pull request, against a GitHub on loopback. The checkout is not counted. */
export async function measureAction({ repo, url }: Subject, { online }: { online: boolean }): Promise<Measure> {
  const [hub, probe] = [await startHub(), openProbe()];
  hub.repository = repo;
  let start = 0;
  const { code, log, outputs } = await runAction(hub, pullRequest(hub), {
    cloud: true,
    inputs: { "repo-url": url, offline: String(!online) },
    env: probe.env,
    onStart: () => (start = performance.now()),
  });
  const seconds = (performance.now() - start) / 1000;
  if (!outputs["json-report"]) throw new Error(`The Action gave no plan: ${log}`);
  return { seconds, status: code, ...probe.read() };
}

function openProbe() {
  const file = path.join(temporaryFolder(), "probe.jsonl");
  const read = () => {
    const records = fs
      .readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    return {
      processes: records.reduce((sum, { processes }) => sum + processes, 0) as number,
      mebibytes: Math.max(...records.map(({ kibibytes }) => kibibytes)) / 1024,
    };
  };
  return { env: { NODE_OPTIONS: `--require ${JSON.stringify(PROBE)}`, BENCH_PROBE_FILE: file }, read };
}
