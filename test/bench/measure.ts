import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Trigger } from "../action/support/events.ts";
import type { Hub } from "../action/support/hub.ts";
import { runAction } from "../action/support/runner.ts";
import { startHub } from "../action/support/server.ts";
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

export interface CliOptions {
  repo: string;
  online: boolean;
  /** Default: an empty one. */
  cache?: string;
  env?: Record<string, string>;
}

/** Runs the built CLI, whose report goes to the file `output`. */
export async function measureCli(args: string[], { repo, online, cache = temporaryFolder(), env }: CliOptions) {
  const [probe, output] = [openProbe(), path.join(temporaryFolder(), "report")];
  const flags = ["--repo", repo, "--cache-dir", cache, ...(online ? [] : ["--offline"])];
  const report = fs.openSync(output, "w");
  const start = performance.now();
  const child = spawn(process.execPath, [path.join(DIST, "cli.js"), ...args, ...flags], {
    env: { ...process.env, ...env, ...probe.env },
    stdio: ["ignore", report, "pipe"],
  });
  const [[status], stderr] = await Promise.all([once(child, "close"), child.stderr!.toArray()]);
  const seconds = (performance.now() - start) / 1000;
  fs.closeSync(report);
  // A fleet whose Applications are all skipped renders to nothing, and that is a result.
  if (status === null || (status === 2 && fs.statSync(output).size === 0))
    throw new Error(`wetdiff ${args.join(" ")} gave no report: ${stderr.join("")}`);
  return { seconds, status: status as number, output, ...probe.read() };
}

export interface Network {
  /** Milliseconds for each request. */
  latency: number;
  /** Megabytes a second, for each request. */
  bandwidth: number;
}

/** A GitHub on loopback that serves the repository, and answers as slowly as this network would. */
export async function startSlowHub({ repo }: Subject, { latency, bandwidth }: Network) {
  const beforeAnswer = (bytes: number) => sleep(latency + bytes / (bandwidth * 1000));
  return Object.assign(await startHub(), { repository: repo, beforeAnswer });
}

/** The Action's main and post steps. The checkout is not counted. */
export async function measureAction(
  hub: Hub,
  trigger: Trigger,
  { url, online, env }: { url: string; online: boolean; env?: Record<string, string> },
): Promise<Measure> {
  const probe = openProbe();
  let start = 0;
  const { code, log, outputs } = await runAction(hub, trigger, {
    cloud: true,
    inputs: { "repo-url": url, offline: String(!online) },
    env: { ...env, ...probe.env },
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
