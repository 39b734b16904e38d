import { type Commits, mergeIntoBranch, mergeIntoTip, originRefs, RECENT_COMMITS } from "../forges/commits.ts";
import { isAncestor } from "../git/merge.ts";
import { openOrigin } from "../git/origin.ts";
import { prefetchFiles } from "../git/partial-clone.ts";
import type { Repository } from "../git/repository.ts";
import { explainFailure } from "../github/failure.ts";
import { readMergeBase } from "../github/pull-request.ts";
import type { DiffOptions } from "../model/options.ts";
import { parseRefs, resolveRevision } from "../remote/git/revision.ts";
import { UsageError } from "../support/errors.ts";
import type { Event } from "./event.ts";
import { isOnGitea } from "./forge.ts";
import type { Job } from "./job.ts";

type Sides = Pick<DiffOptions, "base" | "head">;

/** The commits to compare, as the inputs or the event name them, fetched into the checkout. */
export async function fetchCommits(job: Job, given: Sides, repository: Repository): Promise<Sides> {
  const found = given.head === undefined ? await findCommits(job, repository) : undefined;
  const base = (await resolveInput(given.base, repository)) ?? found?.base;
  const head = (await resolveInput(given.head, repository)) ?? found?.head;
  // Findings are shown on the event's commit, which the checkout of a test merge lacks too.
  if (found && base === found.base) await fetchTogether([found.base, job.event.commit], repository);
  await prefetchFiles(repository, [base ?? [], head ?? []].flat());
  return { base, head };
}

/** If this one fetch fails, each commit is asked for when it is needed, and the failure is reported then. */
async function fetchTogether(commits: readonly string[], repository: Repository): Promise<void> {
  // With `--missing`, a partial clone does not fetch each commit as it is named.
  const held = await repository.git(["rev-list", "--no-walk", "--missing=allow-any", "--ignore-missing", ...commits]);
  const missing = commits.filter((commit) => !held.stdout.includes(commit));
  if (missing.length > 0)
    await openOrigin(repository)
      .deepen(missing, 1)
      .catch(() => {});
}

/** The two commits between which lies this event's change, and no one else's. */
async function findCommits(job: Job, repository: Repository): Promise<Commits> {
  const { event, github } = job;
  const head = event.commit;
  if (event.kind === "merge-queue") return { base: event.base, head };
  if (event.kind === "pull-request") {
    const { merge } = event;
    // Gitea makes no test merge.
    if (merge === undefined || isOnGitea(job)) return mergeIntoBranch(repository, event.targetBranch ?? "", head);
    // The event's own base may be older than the test merge's, which would blame others' merges on this pull request.
    const [base, merged] = await parentsOf(merge, repository);
    if (base !== undefined && merged === head) return mergeWithTarget(event, { base, head: merge }, repository);
    try {
      return { base: await readMergeBase(github, event.target, head), head };
    } catch (cause) {
      throw new UsageError(`The pull request's base was not found: ${explainFailure(cause, "contents: read")}`, {
        cause,
      });
    }
  }
  if (event.kind === "branch" && event.before !== undefined) {
    if (!event.forced || (await openOrigin(repository).fetch(event.before))) return { base: event.before, head };
  }
  const [parent = head] = await parentsOf(head, repository);
  return { base: parent, head };
}

/**
 * GitHub keeps a pull request's test merge when its base branch is changed (actions/checkout#919). So the test merge is
 * used only if its first parent is on the target branch. Otherwise the head is merged here.
 */
async function mergeWithTarget(
  { target, targetBranch, commit }: Extract<Event, { kind: "pull-request" }>,
  testMerge: Commits,
  repository: Repository,
): Promise<Commits> {
  const firstParent = testMerge.base;
  if (firstParent === target) return testMerge;
  const tip = (await originRefs(repository)).get(`refs/heads/${targetBranch}`) ?? target;
  if (firstParent === tip) return testMerge;
  await openOrigin(repository).deepen([tip], RECENT_COMMITS);
  // The old base branch may be an ancestor of the new one, so the first parent must not be older than the event's base.
  if ((await isAncestor(repository, firstParent, tip)) && (await isAncestor(repository, target, firstParent))) {
    return testMerge;
  }
  return mergeIntoTip(repository, tip, commit);
}

/** A depth-1 checkout has no other branch or tag, so a name that it lacks becomes the id of origin's commit. */
async function resolveInput(ref: string | undefined, repository: Repository): Promise<string | undefined> {
  if (ref === undefined || (await repository.commitOf(ref))) return ref;
  const refs = parseRefs((await openOrigin(repository).listRefs()) ?? "");
  return resolveRevision(ref.replace(/^origin\//, ""), refs) ?? ref;
}

/** A depth-1 checkout has no `HEAD^`, but the commit's own text still names its parents. */
async function parentsOf(commit: string, repository: Repository): Promise<string[]> {
  const complaint = await openOrigin(repository).fetchError(commit);
  if (complaint !== undefined) {
    throw new UsageError(
      `The commit ${commit} is not in the checkout, and its remote did not give it (${complaint}). Check out this repository.`,
    );
  }
  const [headers = ""] = (await repository.git(["cat-file", "commit", commit])).stdout.toString().split("\n\n");
  return headers.match(/(?<=^parent )\w+$/gm) ?? [];
}
