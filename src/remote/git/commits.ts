import type { FetchLfs } from "../../git/lfs.ts";
import type { Fetched } from "../../model/sources.ts";
import { memoize, once } from "../../support/memo.ts";
import type { Network } from "../network.ts";
import { shownUrl } from "../transport/failures.ts";
import type { Download } from "../transport/store.ts";
import { openGitAccess } from "./access.ts";
import { downloadLfsFile } from "./lfs.ts";
import type { GitTrust } from "./logins.ts";
import { emptyRepository, fetchCommit, openPack } from "./packs.ts";
import { FULL_COMMIT, parseRefs, type Refs, resolveRevision, unknownRevision } from "./revision.ts";
import { routesTo } from "./url.ts";

export interface GitReference {
  readonly repoURL: string;
  /** Equal for every spelling of the URL. */
  readonly identity: string;
  readonly revision: string;
  readonly tagPrefix?: string;
}

/**
 * Fetches single commits from git servers. The cache holds each as a pack with its index, never as a repository,
 * whose configuration could run commands and whose damage could not be told.
 */
export function openCommits(network: Network, trust: GitTrust): (wanted: GitReference) => Promise<Fetched> {
  const { host, store } = network;
  const ask = openGitAccess(host, trust);
  const nowhere = once(() => emptyRepository(host));
  const parsedRefs = new WeakMap<Download, Refs>();
  const opened = new WeakMap<Download, Promise<Fetched>>();

  async function refsOf({ repoURL, identity }: GitReference): Promise<Refs> {
    const listing = await store.current({ key: ["refs", identity], subject: shownUrl(repoURL) }, async () => {
      const { stdout, credentialed } = await ask(repoURL, { command: ["ls-remote"], cwd: await nowhere() });
      return { bytes: stdout, credentialed };
    });
    return memoize(parsedRefs, listing, () => parseRefs(listing.bytes.toString()));
  }

  return async (reference) => {
    const { repoURL, identity, revision, tagPrefix } = reference;
    routesTo(repoURL);
    const refs = FULL_COMMIT.test(revision) ? new Map<string, string>() : await refsOf(reference);
    const commit = resolveRevision(revision, refs, tagPrefix);
    if (!commit) throw unknownRevision(revision, repoURL);
    const wanted = { key: ["commit", identity, commit], subject: `${shownUrl(repoURL)} at ${revision || "HEAD"}` };
    const download = await store.fixed(wanted, () => fetchCommit({ repoURL, commit }, ask, host));
    // A commit that was fetched with a login must not be treated as public.
    const token = download.credentialed ? trust.token : undefined;
    const fetchLfs: FetchLfs = (pointer, path) => downloadLfsFile({ repoURL, path, pointer, token }, network);
    return memoize(opened, download, () => openPack(download, host, fetchLfs));
  };
}
