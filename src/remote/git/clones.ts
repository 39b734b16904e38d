import { openRepository, type Repository } from "../../git/repository.ts";
import type { Host } from "../../model/host.ts";
import type { Fetched } from "../../model/sources.ts";
import { memoize } from "../../support/memo.ts";
import type { GitReference } from "./commits.ts";
import { parseRefs, type Refs, resolveRevision, unknownRevision } from "./revision.ts";

const ORIGIN = "refs/remotes/origin/";

/** Reads the local clones of `--repo-map` in place of their servers. */
export function openClones(host: Host): (directory: string, wanted: GitReference) => Promise<Fetched> {
  const clones = new Map<string, Promise<{ repository: Repository; refs: Refs }>>();
  return async (directory, { repoURL, revision, tagPrefix }) => {
    const { repository, refs } = await memoize(clones, directory, async () => {
      const opened = await openRepository(directory, host);
      return { repository: opened, refs: await refsAsServed(opened) };
    });
    const named = resolveRevision(revision, refs, tagPrefix);
    const commit = named && (await repository.commitOf(named));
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
