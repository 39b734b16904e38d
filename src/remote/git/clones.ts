import { openOrigin, type OriginRemote } from "../../git/origin.ts";
import { openRepository, type Repository } from "../../git/repository.ts";
import type { Host } from "../../model/host.ts";
import type { Fetched } from "../../model/sources.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import { memoize } from "../../support/memo.ts";
import { shownUrl } from "../transport/failures.ts";
import { isRange } from "../versions.ts";
import type { GitReference } from "./commits.ts";
import { parseRefs, type Refs, resolveRevision, unknownRevision } from "./revision.ts";

const ORIGIN = "refs/remotes/origin/";

interface Clone {
  readonly repository: Repository;
  readonly origin: OriginRemote;
  readonly refs: Refs;
}

/** Reads the local clones of `--repo-map` in place of their servers. */
export function openClones(host: Host): (directory: string, wanted: GitReference) => Promise<Fetched> {
  const clones = new Map<string, Promise<Clone>>();
  return async (directory, wanted) => {
    const { repoURL, revision, tagPrefix } = wanted;
    const clone = await memoize(clones, directory, async () => {
      const opened = await openRepository(directory, host);
      return { repository: opened, origin: openOrigin(opened), refs: await refsAsServed(opened) };
    });
    const { repository, refs } = clone;
    const named = resolveRevision(revision, refs, tagPrefix);
    const local = named && (await repository.commitOf(named));
    // A shallow clone lacks most branches and tags, so it cannot show that one does not exist, or is a range's highest.
    const asksOrigin = repository.isShallow && (!local || (isRange(revision) && !host.offline));
    const commit = asksOrigin ? await fetchFromOrigin(clone, wanted, host) : local;
    if (!commit) throw unknownRevision(revision, repoURL);
    // A clone does not tell whether it took a login, and mapping one is the usual way to a private repository.
    return { snapshot: await repository.snapshot(commit), revision: commit, credentialed: true };
  };
}

/** Origin's branches are what Argo CD sees, so they hide local ones of the same name. */
async function refsAsServed(repository: Repository): Promise<Refs> {
  const refs = parseRefs((await repository.git(["show-ref", "--head", "--dereference"])).stdout.toString());
  for (const [name, commit] of Array.from(refs)) {
    if (!name.startsWith(ORIGIN)) continue;
    const branch = name.slice(ORIGIN.length);
    refs.set(branch === "HEAD" ? branch : `refs/heads/${branch}`, commit);
  }
  return refs;
}

/** The revision's commit, now in the clone. Undefined if the clone's server has no such revision. */
async function fetchFromOrigin({ origin }: Clone, wanted: GitReference, host: Host): Promise<string | undefined> {
  const { repoURL, revision, tagPrefix } = wanted;
  const listing = host.offline ? undefined : await origin.listRefs();
  if (listing !== undefined) {
    const commit = resolveRevision(revision, parseRefs(listing), tagPrefix);
    // Only branches and tags are listed.
    if (commit ? await origin.fetch(commit) : !revision.startsWith("refs/")) return commit;
  }
  throw new NotEvaluatedError(`The shallow clone of ${shownUrl(repoURL)} lacks "${revision}", and did not fetch it`, {
    reason: host.offline ? "offline" : "network",
    remedy: "Check it out with `fetch-depth: 0`, or run `git fetch --unshallow --tags` in it.",
  });
}
