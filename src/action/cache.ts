import * as core from "@actions/core";
import { type CacheEntry, newestCacheEntry } from "../github/caches.ts";
import { explainFailure } from "../github/failure.ts";
import type { Observer } from "../model/host.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Plan } from "../model/plan.ts";
import { planChange } from "../plan/plan-change.ts";
import { messageOf } from "../support/errors.ts";
import { once } from "../support/memo.ts";
import { idSuffix, type Job } from "./job.ts";

// Estimates in milliseconds, which only decide whether a restore is worth its time.
const TASK_COSTS: Readonly<Record<string, number>> = { helm: 50, kustomize: 50, jsonnet: 50, fetch: 400 };
const RESTORE_COST = 1000;
const RESTORED_BYTES_PER_MS = 50_000;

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
  const { fingerprint, restore, save } = await import("./cache-archive.ts");
  await restore(options.cacheDir, keyPrefix(job));
  const restored = await fingerprint(options.cacheDir);
  return async () => {
    try {
      const { renderApplications } = await import("../commands/render.ts");
      await renderApplications({ ...options, ref: options.head, secrets: "omit" });
      const current = await fingerprint(options.cacheDir);
      if (current !== restored) await save(options.cacheDir, keyPrefix(job) + current);
    } catch (error) {
      core.warning(`The cache was not warmed: ${messageOf(error)}`);
    }
  };
}

/**
 * Most changes are planned sooner than a cache is restored. So this starts without one, and only once the work has
 * outgrown a restore does it stop, restore and start again. What was rendered until then is kept.
 */
export async function planRestoringIfWorthwhile(job: Job, options: Options): Promise<Plan> {
  const interruption = new AbortController();
  const lookUp = once(() => trustedEntry(job));
  let work = 0;
  const observer: Observer = {
    task(stage) {
      work += TASK_COSTS[stage] ?? 0;
      if (work > RESTORE_COST) void lookUp().then(interruptFor);
      return () => {};
    },
  };
  function interruptFor(entry: CacheEntry | undefined): void {
    if (entry && work > RESTORE_COST + entry.bytes / RESTORED_BYTES_PER_MS) interruption.abort();
  }

  try {
    return await planChange({ ...options, observer, signal: AbortSignal.any([job.signal, interruption.signal]) });
  } catch (error) {
    const entry = interruption.signal.aborted && !job.signal.aborted && (await lookUp());
    if (!entry) throw error;
    const { discard, restore } = await import("./cache-archive.ts");
    await restore(options.cacheDir, entry.key);
    // Check again: an earlier run of this pull request may have saved an entry during the restore.
    if (!(await trustedEntry(job))) await discard(options.cacheDir);
    return planChange(options);
  }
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
