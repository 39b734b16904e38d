import { mergeBase } from "../git/history.ts";
import { snapshotWorkingTree } from "../git/working-tree.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { FULL_COMMIT } from "../remote/git/revision.ts";
import { UsageError } from "../support/errors.ts";
import type { Run } from "./run.ts";

/** A commit, or the working tree on top of one. */
export interface Revision {
  readonly commit: string;
  readonly snapshot: Snapshot;
  readonly workingTree: boolean;
}

/** A value for the base of a change, and one for its head. */
export interface Both<T> {
  readonly base: T;
  readonly head: T;
}

/** The two revisions to compare. With no base given, it is the merge base of the head and the target branch. */
export async function revisionsOfChange(run: Run, options: DiffOptions): Promise<Both<Revision>> {
  if (options.base !== undefined) {
    const [base, head] = await Promise.all([openRevision(run, options.base), openRevision(run, options.head)]);
    return { base, head };
  }
  const head = await openRevision(run, options.head);
  if (!head.commit)
    throw new UsageError("This repository has no commit to compare with. Commit first, or run `wetdiff check`.");
  return { base: await openRevision(run, await mergeBase(run.repository, head.commit, run.targetBranch)), head };
}

/** With no ref, the working tree. In a bare repository, HEAD. */
export async function openRevision(run: Run, ref: string | undefined): Promise<Revision> {
  const { repository, host } = run;
  if (ref === undefined && repository.hasWorkTree) {
    const [commit = "", snapshot] = await Promise.all([
      repository.commitOf("HEAD"),
      snapshotWorkingTree(repository, host),
    ]);
    return { commit, snapshot, workingTree: true };
  }
  const commit = await commitNamed(run, ref ?? "HEAD");
  return { commit, snapshot: await repository.snapshot(commit), workingTree: false };
}

async function commitNamed({ repository, origin, host, options }: Run, ref: string): Promise<string> {
  const found = (await repository.commitOf(ref)) ?? (await repository.commitOf(`refs/remotes/origin/${ref}`));
  if (found) return found;
  // A depth-1 checkout never has the base, so the Action fetches it even when it is told to fetch no sources.
  const mayFetch = FULL_COMMIT.test(ref) && (!host.offline || options.gitToken !== undefined);
  const complaint = mayFetch ? await origin.fetchError(ref) : undefined;
  if (mayFetch && complaint === undefined) return ref;
  const cause = mayFetch ? `, and origin did not give it (${complaint})` : "";
  throw new UsageError(`"${ref}" names no commit in ${repository.directory}${cause}. Check its spelling, or fetch it.`);
}
