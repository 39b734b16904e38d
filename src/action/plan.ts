import path from "node:path";
import { allowancesIn } from "../checks/allowances.ts";
import type { PullRequest } from "../forges/forge.ts";
import { trustingCheckouts } from "../forges/git-environment.ts";
import { toHeadLines } from "../forges/head-lines.ts";
import { prefetchRenderers } from "../forges/renderers.ts";
import { type Suggestion, suggestionsOf } from "../forges/suggestions.ts";
import { gitTokenEnvironment } from "../git/command.ts";
import { openRepository } from "../git/repository.ts";
import type { Finding } from "../model/finding.ts";
import type { Environment } from "../model/host.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Plan } from "../model/plan.ts";
import { planChange } from "../plan/plan-change.ts";
import { UsageError } from "../support/errors.ts";
import { openHost } from "../system/host.ts";
import { openActionsCache } from "./cache.ts";
import { fetchCommits } from "./commits.ts";
import { readDescription } from "./description.ts";
import { type PlanInputs, readPlanInputs } from "./inputs.ts";
import type { Job } from "./job.ts";
import { checkMergeGroup } from "./merge-queue.ts";

export interface Planned {
  /** About the event's commit, with that commit's line numbers. */
  readonly plan: Plan;
  /** With the test merge's line numbers, which is where code scanning looks. */
  readonly testMergeFindings?: readonly Finding[];
  /** The pull request's description, labels and target branch, if the plan was made with them. */
  readonly plannedWith?: Omit<PullRequest, "commit">;
  readonly suggestions?: readonly Suggestion[];
  /** Plans the pull request as it stands now, for the comment of a run that it has outpaced. */
  readonly planAgain?: (current: PullRequest) => Promise<Planned>;
  /** Warms the cache. It runs after publishing, so that the reviewer does not wait for it. */
  readonly afterwards?: () => Promise<void>;
}

/** Plans the event's change from the checkout. */
export async function planJob(job: Job, inputs: PlanInputs = readPlanInputs()): Promise<Planned> {
  const { event, signal } = job;
  const given = inputs.options;
  const cacheDir = path.join(job.temporary, "wetdiff-cache");
  const cache = inputs.cache ? openActionsCache(job, cacheDir) : undefined;
  const env = environmentForGit(job, inputs);
  const gitToken = { serverUrl: job.serverUrl, token: job.inputs.token };
  const host = openHost({ env, signal });
  try {
    const repository = await openRepository(given.repo, host, { token: gitToken });
    // All that the plan needs from the network comes at the same time.
    const [commits, { note, ...pullRequest }] = await Promise.all([
      fetchCommits(job, given, repository),
      readDescription(job),
      prefetchRenderers(repository, { ...given, cacheDir, env, signal }),
      cache?.ready,
    ]);
    const { description, labels, targetBranch } = pullRequest;
    // A re-run replays its old event, and would pass the pull request against the branch that it no longer goes into.
    if (event.kind === "pull-request" && targetBranch !== undefined && targetBranch !== event.targetBranch) {
      throw new UsageError(`The base branch is now ${targetBranch}. Re-run the newest run, or push a commit.`);
    }
    const options = {
      ...given,
      ...commits,
      targetBranch: given.targetBranch ?? event.targetBranch,
      defaultBranch: job.defaultBranch,
      allow: [...(given.allow ?? []), ...allowancesIn(description)],
      labels,
      // What was pushed is already on its branch, so there is nothing left to stop.
      failOn: job.eventName === "push" ? "never" : given.failOn,
      cacheDir,
      publicReport: job.isPublic,
      gitToken,
      env,
      signal,
    } satisfies DiffOptions;
    const made = await checkMergeGroup(job, await planChange(options), { repository, options });
    if (inputs.manifests) {
      const { writeManifests } = await import("./manifests.ts");
      await writeManifests(job, made, { ...options, secrets: inputs.manifests });
    }

    const plan = { ...made, notes: note === undefined ? made.notes : [...made.notes, note] };
    const isOfEvent = given.head === undefined;
    if (event.kind !== "pull-request" || !(isOfEvent || [event.commit, event.merge].includes(plan.head))) {
      return { plan, afterwards: cache && (() => cache.warm(options)) };
    }
    const findings = await toHeadLines(plan.findings, { repository, merge: plan.head, head: event.commit });
    const atHead = { ...plan, head: event.commit, findings };
    const planAgain = ({ commit, targetBranch: branch = event.targetBranch }: PullRequest): Promise<Planned> => {
      const merge = commit === event.commit && branch === event.targetBranch ? event.merge : undefined;
      const now = { ...event, commit, targetBranch: branch, merge };
      return planJob({ ...job, event: now }, { ...inputs, cache: false, manifests: undefined });
    };
    return {
      plan: atHead,
      testMergeFindings: plan.findings,
      plannedWith: note === undefined ? pullRequest : undefined,
      suggestions: await suggestionsOf(atHead, repository),
      planAgain: isOfEvent ? planAgain : undefined,
    };
  } finally {
    host.close();
  }
}

/** The job's environment, with what git needs to read the checkouts and to use the input `git-token`. */
function environmentForGit({ env, serverUrl, temporary }: Job, { options, gitToken }: PlanInputs): Environment {
  const checkouts = [process.cwd(), options.repo, ...(options.repoMap ?? []).map(({ directory }) => directory)];
  return {
    ...trustingCheckouts(checkouts, env, temporary),
    ...(gitToken !== undefined && gitTokenEnvironment({ serverUrl, token: gitToken }, env)),
  };
}
