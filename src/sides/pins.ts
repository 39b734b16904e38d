import { branchTip, isRefName } from "../git/history.ts";
import type { OriginRemote } from "../git/origin.ts";
import type { Repository } from "../git/repository.ts";
import type { Host } from "../model/host.ts";
import { FULL_COMMIT, parseRefs, resolveRevision, unknownRevision } from "../remote/git/revision.ts";
import { isRange } from "../remote/versions.ts";
import { NotEvaluatedError } from "../support/errors.ts";
import { memoize, once } from "../support/memo.ts";

interface Clone {
  readonly repository: Repository;
  readonly origin: OriginRemote;
  readonly host: Host;
  readonly urls: readonly string[];
}

/** A revision of this repository other than the target branch. */
export interface Pin {
  readonly commit: string;
  /** Set when the revision is a branch. */
  readonly branch?: string;
}

/** Undefined when neither the clone nor `origin` can tell, so that it must be fetched like another repository's. */
export type FindPin = (revision: string, tagPrefix?: string) => Promise<Pin | undefined>;

/** Looks a name up as origin's branch, a local branch, then a tag, and fetches it if it is absent. Both sides get the same answer. */
export function pinFinder({ repository, origin, host, urls }: Clone): FindPin {
  const pins = new Map<string, Promise<Pin | undefined>>();
  const localTags = once(async () =>
    parseRefs((await repository.git(["show-ref", "--tags", "--dereference"])).stdout.toString()),
  );

  async function inClone(revision: string, tagPrefix: string | undefined): Promise<Pin | undefined> {
    const branch = revision.replace(/^refs\/heads\//, "");
    const tip = await branchTip(repository, branch);
    if (tip) return { commit: tip, branch };
    // Origin may have a newer tag in the range.
    if (isRange(revision) && !host.offline) return undefined;
    const named = resolveRevision(revision, await localTags(), tagPrefix);
    const commit = named && isRefName(named) ? await repository.commitOf(named) : undefined;
    return commit ? { commit } : undefined;
  }

  async function atOrigin(revision: string, tagPrefix: string | undefined): Promise<Pin | undefined> {
    if (host.offline) {
      throw new NotEvaluatedError(`This clone has no revision "${revision}".`, {
        reason: "offline",
        remedy: "Fetch it, or run without --offline.",
      });
    }
    const listing = await origin.listRefs();
    if (listing === undefined) return undefined;
    const refs = parseRefs(listing);
    const commit = resolveRevision(revision, refs, tagPrefix);
    if (!commit && revision.startsWith("refs/")) return undefined;
    if (!commit) throw unknownRevision(revision, urls[0] ?? "origin");
    if (!FULL_COMMIT.test(commit) || !(await origin.fetch(commit))) return undefined;
    const branch = revision.replace(/^refs\/heads\//, "");
    return refs.has(`refs/heads/${branch}`) ? { commit, branch } : { commit };
  }

  return (revision, tagPrefix) =>
    memoize(
      pins,
      `${tagPrefix} ${revision}`,
      async () => (await inClone(revision, tagPrefix)) ?? atOrigin(revision, tagPrefix),
    );
}
