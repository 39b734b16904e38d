import { openOrigin } from "../git/origin.ts";
import type { Repository } from "../git/repository.ts";
import { explainFailure } from "../github/failure.ts";
import { readMergeBase } from "../github/pull-request.ts";
import { parseRefs, resolveRevision } from "../remote/git/revision.ts";
import { UsageError } from "../support/errors.ts";
import type { Job } from "./job.ts";

/** The two commits between which lies this event's change, and no one else's. */
export async function findCommits(
  { event, github }: Job,
  repository: Repository,
): Promise<{ base: string; head: string }> {
  const head = event.commit;
  if (event.kind === "merge-queue") return { base: event.base, head };
  if (event.kind === "pull-request") {
    // The event's own base may be older than the test merge's, which would blame others' merges on this pull request.
    const [base, merged] = await parentsOf(event.merge, repository);
    if (base !== undefined && merged === head) return { base, head: event.merge };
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

/** A depth-1 checkout has no other branch or tag, so a name that it lacks becomes the id of origin's commit. */
export async function resolveInput(ref: string | undefined, repository: Repository): Promise<string | undefined> {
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
