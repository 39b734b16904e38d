import { setTimeout as sleep } from "node:timers/promises";
import * as core from "@actions/core";
import { newestCacheKey } from "../github/caches.ts";
import { explainFailure } from "../github/failure.ts";
import type { DiffOptions } from "../model/options.ts";
import { messageOf } from "../support/errors.ts";
import { hashOf } from "../system/hash.ts";
import { isOnGitea } from "./forge.ts";
import { idSuffix, type Job } from "./job.ts";

/** How long the plan waits for a restore. After that it starts, and takes the renders that arrive meanwhile. */
const RESTORE_WAIT_MS = 3000;

/** The events that run only code which is already on a branch. Only they may save the cache. */
const WARMING_EVENTS = new Set(["push", "schedule", "workflow_dispatch"]);

export interface ActionsCache {
  /** Resolves when the plan should start. It reads the stored instances only then. */
  readonly ready: Promise<unknown>;
  /** If this run may, renders the whole fleet into the cache and saves it. */
  warm(options: DiffOptions): Promise<void>;
}

/** Starts to restore the Actions cache into the folder. Undefined where there is no cache to use. */
export function openActionsCache(job: Job, folder: string): ActionsCache | undefined {
  const { env } = job;
  // Gitea's runner has a cache, but no API that tells who saved an entry.
  if (!(env.ACTIONS_RESULTS_URL ?? env.ACTIONS_CACHE_URL) || env.ACTIONS_CACHE_MODE === "none" || isOnGitea(job))
    return;
  const isWarming = WARMING_EVENTS.has(job.eventName);
  const restoring = isWarming
    ? import("./cache-archive.ts").then(({ restore }) => restore(folder, keyPrefix(job)))
    : restoreTrusted(job, folder);
  return {
    ready: Promise.race([restoring, sleep(RESTORE_WAIT_MS, undefined, { ref: false })]),
    async warm(options) {
      if (!isWarming || options.head !== job.event.commit || (options.shard?.index ?? 1) !== 1) return;
      try {
        const restored = new Set(await restoring);
        const { dropUnused, save, savedFiles } = await import("./cache-archive.ts");
        const { renderApplications } = await import("../commands/render.ts");
        // With the clusters that a pull request's plan will assume, or it could not use the stored instances.
        await renderApplications({ ...options, ref: options.head, assumesClusters: true, secrets: "omit" });
        // An entry holds what this commit needs, so it does not grow with the branch's history.
        await dropUnused(folder, job.started);
        const current = await savedFiles(folder);
        if (current.some((name) => !restored.has(name))) await save(folder, keyPrefix(job) + hashOf(current));
      } catch (error) {
        core.warning(`The cache was not warmed: ${messageOf(error)}`);
      }
    },
  };
}

/**
 * Restores the newest entry that the target or default branch saved. A restore prefers the run's own ref, and a pull
 * request can save a forged entry there with a workflow that it later removes. Only the API tells which ref saved one.
 */
async function restoreTrusted(job: Job, folder: string): Promise<string[]> {
  const newestOf = (ref: string): Promise<string | undefined> =>
    newestCacheKey(job.github, { ref, prefix: keyPrefix(job) });
  const trusted = [...new Set([job.event.targetBranch, job.defaultBranch])].flatMap((name) =>
    name ? `refs/heads/${name}` : [],
  );
  async function hasNoForgery(): Promise<boolean> {
    if (trusted.includes(job.ref) || (await newestOf(job.ref)) === undefined) return true;
    core.warning(
      "The cache is not used: this pull request has saved an entry under wetdiff's key, which wetdiff never does.",
    );
    return false;
  }
  try {
    const [isClean, keys] = await Promise.all([hasNoForgery(), Promise.all(trusted.map(newestOf))]);
    const key = keys.find((each) => each !== undefined);
    if (key === undefined) core.info("The cache has no entry from the target or default branch. A push saves one.");
    if (key === undefined || !isClean) return [];
    // Check again: an earlier run of this pull request may have saved an entry during the restore.
    return await (await import("./cache-archive.ts")).restore(folder, key, hasNoForgery);
  } catch (error) {
    core.info(`The cache is not used: ${explainFailure(error, "actions: read")}`);
    return [];
  }
}

/** The cache key's prefix. A colon ends the id, so that one job's prefix never matches another job's keys. */
function keyPrefix(job: Job): string {
  return `wetdiff${idSuffix(job)}:${process.platform}-${process.arch}-`;
}
