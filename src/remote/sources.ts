import type { FetchLfs } from "../git/lfs.ts";
import type { Host } from "../model/host.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { CrdCatalog, Fetched, Sources } from "../model/sources.ts";
import { RefusedError } from "../support/errors.ts";
import { memoize, once } from "../support/memo.ts";
import { CRD_CATALOG_URL, openCrdCatalog } from "./crd-catalog.ts";
import type { GitReference } from "./git/commits.ts";
import type { GitTrust } from "./git/logins.ts";
import type { Archive, Network } from "./network.ts";
import { spendBytes } from "./transport/budget.ts";
import { type Download, openStore } from "./transport/store.ts";

export interface RemoteOptions extends GitTrust {
  readonly host: Host;
  readonly repoMap?: readonly { readonly url: string; readonly directory: string }[];
  /** Gives the same string for every spelling of one repository's URL. */
  readonly identify: (url: string) => string;
}

export interface RemoteSources extends Sources {
  /**
   * A commit of the repository at `repoURL` with its submodules filled in, as Argo CD checks it out. `git` has done this
   * already. A submodule that cannot be had is left in place and listed in `missingSubmodules`.
   */
  withSubmodules(fetched: Fetched, repoURL: string): Promise<Fetched>;
  /** Downloads a file of this repository from Git LFS. */
  readonly ownLfsFile: FetchLfs;
  readonly crdCatalog: CrdCatalog;
}

/** Everything but this repository. Most pull requests need little of it, so each kind of source loads on first use. */
export function openRemoteSources({ host, repoMap = [], identify, ...trust }: RemoteOptions): RemoteSources {
  const network: Network = { host, store: openStore(host) };
  const directories = new Map(repoMap.map(({ url, directory }) => [identify(url), directory]));
  const commits = once(async () => (await import("./git/commits.ts")).openCommits(network, trust));
  const clones = once(async () => (await import("./git/clones.ts")).openClones(host));
  const requests = new Map<string, Promise<Fetched>>();
  const unpacked = new WeakMap<Download, Promise<Snapshot>>();
  const filledIn = new WeakMap<Snapshot, Promise<Fetched>>();

  async function commitOf(wanted: Omit<GitReference, "identity">): Promise<Fetched> {
    const reference = { ...wanted, identity: identify(wanted.repoURL) };
    const directory = directories.get(reference.identity);
    return directory === undefined ? (await commits())(reference) : (await clones())(directory, reference);
  }

  async function withSubmodules(fetched: Fetched, repoURL: string): Promise<Fetched> {
    if (!fetched.snapshot.entry(".gitmodules")) return fetched;
    const { fillSubmodules } = await import("./git/submodules.ts");
    const { snapshot, credentialed, missingSubmodules } = await memoize(filledIn, fetched.snapshot, () =>
      fillSubmodules(fetched, repoURL, { host, commitOf }),
    );
    return { ...fetched, snapshot, credentialed, missingSubmodules };
  }

  async function unpack(archive: Archive): Promise<Fetched> {
    const { unpackArchive } = await import("../git/unpack.ts");
    const { download, revision, subject, layout, releasesSince } = archive;
    const packed = { bytes: download.bytes, subject, layout };
    const snapshot = await memoize(unpacked, download, () =>
      unpackArchive(packed, host, (size) => spendBytes(size, host)),
    );
    return { snapshot, revision, credentialed: download.credentialed, ...(releasesSince && { releasesSince }) };
  }

  const catalogClone = (revision: string): Promise<Fetched> => commitOf({ repoURL: CRD_CATALOG_URL, revision });

  return {
    withSubmodules,
    crdCatalog: openCrdCatalog(network, directories.has(identify(CRD_CATALOG_URL)) ? catalogClone : undefined),
    async ownLfsFile(pointer, path) {
      const { downloadLfsFile } = await import("./git/lfs.ts");
      return downloadLfsFile({ repoURL: trust.ownUrls?.[0] ?? "", path, pointer, token: trust.token }, network);
    },
    git: (repoURL, revision, { tagPrefix } = {}) =>
      memoize(requests, JSON.stringify(["git", repoURL, revision, tagPrefix]), async () =>
        withSubmodules(await commitOf({ repoURL, revision, tagPrefix }), repoURL),
      ),
    chart: (given) =>
      memoize(requests, JSON.stringify(["chart", given]), async () => {
        const reference = { ...given, version: given.version || "*" };
        const isOci = reference.enableOCI || /^oci:\/\/|^(?!.*:\/\/)/.test(reference.repoURL);
        if (reference.repoURL === "") throw new RefusedError(`chart "${reference.chart}" names no repository`);
        if (isOci) return unpack(await (await import("./oci/pull.ts")).pullChart(reference, network));
        return unpack(await (await import("./helm/charts.ts")).downloadChart(reference, network));
      }),
    artifact: (repoURL, revision, options) =>
      memoize(requests, JSON.stringify(["artifact", repoURL, revision, options]), async () =>
        unpack(await (await import("./oci/pull.ts")).pullArtifact({ repoURL, revision, ...options }, network)),
      ),
    download: async (url) => (await import("./files.ts")).downloadFile(url, network),
  };
}
