import os from "node:os";
import path from "node:path";
import { parseConcurrency, parseRepoMap } from "../commands/option-values.ts";
import type { Environment } from "../model/host.ts";
import type { RunOptions } from "../model/options.ts";
import type { SharedFlags } from "./flags.ts";
import { openProgress } from "./progress.ts";
import type { Terminal } from "./terminal.ts";
import { openTimings } from "./timings.ts";

/** Runs a command with the shared flags as options, under the progress bar. */
export async function withOptions<T>(
  flags: SharedFlags,
  terminal: Terminal,
  command: (options: RunOptions) => Promise<T>,
): Promise<T> {
  const { env, signal, stderr } = terminal;
  const { helm, kustomize, jsonnet } = flags;
  const observer = flags.timings ? openTimings(stderr) : openProgress(stderr);
  try {
    return await command({
      repo: flags.repo,
      repoUrls: flags.repoUrl,
      targetBranch: flags.targetBranch,
      configFile: flags.config,
      apps: flags.app,
      environments: flags.env,
      offline: flags.offline,
      repoMap: flags.repoMap?.map(parseRepoMap),
      cacheDir: flags.cache ? (flags.cacheDir ?? userCacheDir(env)) : undefined,
      concurrency: flags.concurrency === undefined ? undefined : parseConcurrency(flags.concurrency),
      binaries: { helm, kustomize, jsonnet },
      env,
      signal,
      observer,
    });
  } finally {
    observer.close();
  }
}

function userCacheDir(env: Environment): string {
  const usual = process.platform === "darwin" ? "Library/Caches" : ".cache";
  return path.join(env.XDG_CACHE_HOME || env.LOCALAPPDATA || path.join(os.homedir(), usual), "wetdiff");
}
