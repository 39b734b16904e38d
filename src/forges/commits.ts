import { commonAncestor, isAncestor, mergeCommit } from "../git/merge.ts";
import { openOrigin } from "../git/origin.ts";
import type { Repository } from "../git/repository.ts";
import { parseRefs, type Refs } from "../remote/git/revision.ts";
import { UsageError } from "../support/errors.ts";

export interface Commits {
  readonly base: string;
  readonly head: string;
}

/** How far back a shallow clone is deepened at first. */
export const RECENT_COMMITS = 100;

/** The target branch as it stands now, and the head merged into it. After a conflict, the merge base and the head. */
export async function mergeIntoBranch(repository: Repository, branch: string, head: string): Promise<Commits> {
  const tip = (await originRefs(repository)).get(`refs/heads/${branch}`);
  if (tip === undefined) throw new UsageError(`Origin has no branch ${branch}. Give the pull request another target.`);
  await openOrigin(repository).deepen([tip, head], RECENT_COMMITS);
  return (await isAncestor(repository, tip, head)) ? { base: tip, head } : mergeIntoTip(repository, tip, head);
}

/** Like `mergeIntoBranch`, given the branch's commit. */
export async function mergeIntoTip(repository: Repository, tip: string, head: string): Promise<Commits> {
  // Part of the history can show a common ancestor that is not the latest.
  await openOrigin(repository).deepen([tip, head], "all");
  const merged = await mergeCommit(repository, tip, head);
  if (merged) return { base: tip, head: merged };
  const base = await commonAncestor(repository, tip, head);
  if (base) return { base, head };
  throw new UsageError("The pull request has no commit in common with its target branch. Rebase it.");
}

/** Origin's branches and tags, as they stand now. */
export async function originRefs(repository: Repository): Promise<Refs> {
  const listing = await openOrigin(repository).listRefs();
  if (listing !== undefined) return parseRefs(listing);
  throw new UsageError("The target branch was not found, since origin did not list its branches. Re-run the job.");
}
