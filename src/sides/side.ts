import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { Config } from "../config/schema.ts";
import type { Observer } from "../model/host.ts";
import type { Fetched, Sources } from "../model/sources.ts";
import type { ReadPaths } from "../queries/inputs.ts";
import type { Renderer } from "../render/renderer.ts";
import { memoize } from "../support/memo.ts";
import type { Revision } from "./revisions.ts";
import type { Run } from "./run.ts";

/** Stands for this repository in a root when it has no URL. */
const NO_URL = "https://this-repository.invalid";

/** The base or the head of a change: a revision, its config, and the way to every source that it names. */
export interface Side extends Revision {
  /** Gives this side for a source that follows the target branch, and fetches any other. */
  readonly sources: Sources;
  /** A URL and a revision for which `sources` gives this side. */
  readonly self: { readonly repoURL: string; readonly targetRevision: string };
  readonly isOwnUrl: (url: string) => boolean;
  /** The branch that `HEAD` stands for. */
  readonly defaultBranch: string;
  /** It is read as it will be once promoted. */
  readonly isPromoted: boolean;
  /** With `isPromoted`: the side as it will be on merge. */
  readonly onMerge?: Side;
  /** At the head: the base, whose render keys hold here too for what the change leaves alone. */
  readonly before?: { readonly side: Side; leavesAlone(paths: ReadPaths): boolean };
  readonly renderer: Renderer;
  readonly observer: Observer;
  /** Instances, clusters and versions as this side's config gives them, and all else as the base's does. */
  readonly config: Config;
}

/** Whether to read the side in place of another branch, as if it had been promoted to that branch. */
export type IsPromotedTo = (tip: { branch: string; commit: string }) => boolean;

export interface SideOptions extends Pick<Side, "onMerge" | "before"> {
  readonly end: "base" | "head";
  readonly revision: Revision;
  readonly config: Config;
  /** Every URL of this repository. */
  readonly urls: readonly string[];
  readonly isPromotedTo?: IsPromotedTo;
  /** See `Sides.isRenderedBranch`. Such a branch is never promoted to another. */
  readonly isRenderedBranch?: boolean;
}

/** docs/revisions.md has the table of which revision each source of this repository is read at. */
export function openSide(run: Run, options: SideOptions): Side {
  const { end, revision, config, urls, isPromotedTo, isRenderedBranch } = options;
  const { remote, repository, targetBranch, defaultBranch } = run;
  const { snapshot, commit, workingTree } = revision;
  const repoURL = urls[0] ?? NO_URL;
  const ours = new Set([repoURL, ...urls].map(repositoryIdentity));
  const side: Fetched = { snapshot, revision: commit, local: "side", credentialed: false };
  const fetches = new Map<string, Promise<Fetched>>();

  async function locate(url: string, name: string, tagPrefix: string | undefined): Promise<Fetched> {
    if (!ours.has(repositoryIdentity(url))) return remote.git(url, name, { tagPrefix });
    const wanted = name === "" || name === "HEAD" ? defaultBranch : name;
    if (wanted.replace(/^refs\/heads\//, "") === targetBranch) return remote.withSubmodules(side, url);
    const pin = await run.findPin(wanted, tagPrefix);
    if (!pin) return { ...(await remote.git(url, wanted, { tagPrefix })), local: "pinned", credentialed: false };
    const branch = isRenderedBranch ? undefined : pin.branch;
    if (branch !== undefined && isPromotedTo?.({ branch, commit: pin.commit }))
      return remote.withSubmodules({ ...side, branch }, url);
    const pinned = { snapshot: await repository.snapshot(pin.commit), revision: pin.commit, branch };
    return remote.withSubmodules({ ...pinned, local: "pinned", credentialed: false }, url);
  }

  const git: Sources["git"] = (url, name, { tagPrefix } = {}) =>
    memoize(fetches, `${url}\n${name}\n${tagPrefix}`, () => locate(url, name, tagPrefix));
  return {
    snapshot,
    commit,
    workingTree,
    sources: run.lookups.watchSources({ ...remote, git }, end),
    self: { repoURL, targetRevision: targetBranch },
    isOwnUrl: (url) => ours.has(repositoryIdentity(url)),
    renderer: run.renderer(config, end === "base" ? snapshot : undefined),
    defaultBranch,
    isPromoted: isPromotedTo !== undefined,
    onMerge: options.onMerge,
    before: options.before,
    observer: run.host.observer,
    config,
  };
}
