import * as core from "@actions/core";
import { type CacheEntry, newestCacheEntry } from "../github/caches.ts";
import { explainFailure } from "../github/failure.ts";
import type { Observer } from "../model/host.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Plan } from "../model/plan.ts";
import { planChange } from "../plan/plan-change.ts";
import { messageOf } from "../support/errors.ts";
import { once } from "../support/memo.ts";
import { hashOf } from "../system/hash.ts";
import { idSuffix, type Job } from "./job.ts";

/** The tasks that a restored cache can save. */
const CACHED_STAGES = new Set(["helm", "kustomize", "jsonnet", "fetch"]);

/** About what a restore takes. Once such tasks have run for this long in all, one is started. */
const RESTORE_AFTER_MS = 1000;

/** The events that run only code which is already on a branch. Only they may save the cache. */
const WARMING_EVENTS = new Set(["push", "schedule", "workflow_dispatch"]);

type Options = DiffOptions & { readonly cacheDir: string };

export function hasActionsCache({ env }: Job): boolean {
  return Boolean(env.ACTIONS_RESULTS_URL ?? env.ACTIONS_CACHE_URL) && env.ACTIONS_CACHE_MODE !== "none";
}

export function warmsCache(job: Job, options: DiffOptions): boolean {
  return WARMING_EVENTS.has(job.eventName) && options.head === job.event.commit && (options.shard?.index ?? 1) === 1;
}

/** Restores the cache, and gives the function that renders the whole fleet into it and saves it. */
export async function startWarming(job: Job, options: Options): Promise<() => Promise<void>> {
  const { dropUnused, restore, save, savedFiles } = await import("./cache-archive.ts");
  const folder = options.cacheDir;
  await restore(folder, keyPrefix(job));
  const restored = new Set(await savedFiles(folder));
  return async () => {
    try {
      const { renderApplications } = await import("../commands/render.ts");
      await renderApplications({ ...options, ref: options.head, secrets: "omit" });
      // An entry holds what this commit needs, so it does not grow with the branch's history.
      await dropUnused(folder, job.started);
      const current = await savedFiles(folder);
      if (current.some((name) => !restored.has(name))) await save(folder, keyPrefix(job) + hashOf(current));
    } catch (error) {
      core.warning(`The cache was not warmed: ${messageOf(error)}`);
    }
  };
}

/**
 * Most changes are planned sooner than a cache is restored. So this starts without one, and restores it alongside the
 * plan if that proves slow. The renders that have not begun by then are taken from it. The plan never waits for it.
 */
export function planRestoringIfWorthwhile(job: Job, options: Options): Promise<Plan> {
  const startRestore = once(async () => {
    const entry = await trustedEntry(job);
    if (!entry) return core.info("The cache is not restored: this run has no entry that it can trust.");
    const { restore } = await import("./cache-archive.ts");
    // Check again: an earlier run of this pull request may have saved an entry during the restore.
    await restore(options.cacheDir, entry.key, async () => (await trustedEntry(job)) !== undefined);
  });
  return planChange({ ...options, observer: onceBusyFor(RESTORE_AFTER_MS, () => void startRestore()) });
}

/** Calls back when the time during which some cacheable task was running adds up to so many milliseconds. */
function onceBusyFor(milliseconds: number, callBack: () => void): Observer {
  let [running, left, since] = [0, milliseconds, 0];
  let timer: NodeJS.Timeout | undefined;
  return {
    task(stage) {
      if (!CACHED_STAGES.has(stage)) return () => {};
      if (running++ === 0) [since, timer] = [Date.now(), setTimeout(callBack, Math.max(left, 0))];
      return () => {
        if (--running > 0) return;
        clearTimeout(timer);
        left -= Date.now() - since;
      };
    },
  };
}

/**
 * The newest cache entry that the target or default branch saved. A restore prefers the run's own ref, and a pull request
 * can save a forged entry there with a workflow that it later removes. Only the API tells which ref saved an entry.
 */
async function trustedEntry(job: Job): Promise<CacheEntry | undefined> {
  const newestOf = (ref: string): Promise<CacheEntry | undefined> =>
    newestCacheEntry(job.github, { ref, prefix: keyPrefix(job) });
  const trusted = [...new Set([job.event.targetBranch, job.defaultBranch])].flatMap((name) =>
    name ? `refs/heads/${name}` : [],
  );
  try {
    const [planted, ...entries] = await Promise.all([
      trusted.includes(job.ref) ? undefined : newestOf(job.ref),
      ...trusted.map(newestOf),
    ]);
    if (!planted) return entries.find((entry) => entry !== undefined);
    core.warning(
      "The cache is not used: this pull request has saved an entry under wetdiff's key, which wetdiff never does.",
    );
  } catch (error) {
    core.notice(`The cache is not used: ${explainFailure(error, "actions: read")}`);
  }
  return undefined;
}

/** The cache key's prefix. A colon ends the id, so that one job's prefix never matches another job's keys. */
function keyPrefix(job: Job): string {
  return `wetdiff${idSuffix(job)}:${process.platform}-${process.arch}-`;
}
