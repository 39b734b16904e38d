import path from "node:path";
import { allowancesIn } from "../checks/allowances.ts";
import { toHeadLines } from "../forges/head-lines.ts";
import { type Suggestion, suggestionsOf } from "../forges/suggestions.ts";
import { prefetchFiles } from "../git/partial-clone.ts";
import { openRepository } from "../git/repository.ts";
import type { Finding } from "../model/finding.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Plan } from "../model/plan.ts";
import { planChange } from "../plan/plan-change.ts";
import { UsageError } from "../support/errors.ts";
import { openHost } from "../system/host.ts";
import { hasActionsCache, planRestoringIfWorthwhile, startWarming, warmsCache } from "./cache.ts";
import { findCommits, resolveInput } from "./commits.ts";
import { readDescription } from "./description.ts";
import { environmentForGit } from "./git-environment.ts";
import { readPlanInputs } from "./inputs.ts";
import type { Job } from "./job.ts";
import { checkMergeGroup } from "./merge-queue.ts";

export interface Planned {
  /** About the event's commit, with that commit's line numbers. */
  readonly plan: Plan;
  /** With the test merge's line numbers, which is where code scanning looks. */
  readonly testMergeFindings?: readonly Finding[];
  /** The pull request's description, if the plan was made with it. */
  readonly description?: string;
  readonly suggestions?: readonly Suggestion[];
  /** Warms the cache. It runs after publishing, so that the reviewer does not wait for it. */
  readonly afterwards?: () => Promise<void>;
}

/** Plans the event's change from the checkout. */
export async function planJob(job: Job): Promise<Planned> {
  const { event, signal } = job;
  const inputs = readPlanInputs();
  const env = environmentForGit(job, inputs);
  const given = inputs.options;
  const gitToken = { serverUrl: job.serverUrl, token: job.inputs.token };
  const host = openHost({ env, signal });
  try {
    const repository = await openRepository(given.repo, host, { token: gitToken });
    const [commits, { description, labels, note, targetBranch }] = await Promise.all([
      given.head === undefined ? findCommits(job, repository) : undefined,
      readDescription(job),
    ]);
    // A re-run replays its old event, and would pass the pull request against the branch that it no longer goes into.
    if (event.kind === "pull-request" && targetBranch !== undefined && targetBranch !== event.targetBranch) {
      throw new UsageError(`The base branch is now ${targetBranch}. Re-run the newest run, or push a commit.`);
    }
    const options = {
      ...given,
      base: (await resolveInput(given.base, repository)) ?? commits?.base,
      head: (await resolveInput(given.head, repository)) ?? commits?.head,
      targetBranch: given.targetBranch ?? event.targetBranch,
      defaultBranch: job.defaultBranch,
      allow: [...(given.allow ?? []), ...allowancesIn(description)],
      labels,
      // What was pushed is already on its branch, so there is nothing left to stop.
      failOn: job.eventName === "push" ? "never" : given.failOn,
      cacheDir: path.join(job.temporary, "wetdiff-cache"),
      publicReport: job.isPublic,
      gitToken,
      env,
      signal,
    } satisfies DiffOptions;
    await prefetchFiles(repository, [options.base ?? [], options.head ?? []].flat());

    const usesCache = inputs.cache && hasActionsCache(job);
    const afterwards = usesCache && warmsCache(job, options) ? await startWarming(job, options) : undefined;
    const own = await (usesCache && !afterwards ? planRestoringIfWorthwhile(job, options) : planChange(options));
    const made = await checkMergeGroup(job, own, { repository, options });
    if (inputs.manifests) {
      const { writeManifests } = await import("./manifests.ts");
      await writeManifests(job, made, { ...options, secrets: inputs.manifests });
    }

    const plan = { ...made, notes: note === undefined ? made.notes : [...made.notes, note] };
    if (event.kind !== "pull-request" || ![event.commit, event.merge, commits?.head].includes(plan.head)) {
      return { plan, afterwards };
    }
    const findings = await toHeadLines(plan.findings, { repository, merge: plan.head, head: event.commit });
    const atHead = { ...plan, head: event.commit, findings };
    return {
      plan: atHead,
      testMergeFindings: plan.findings,
      description: note === undefined ? description : undefined,
      suggestions: await suggestionsOf(atHead, repository),
    };
  } finally {
    host.close();
  }
}
