import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { Config } from "../config/schema.ts";
import type { Side } from "../fleet/trust.ts";
import { memoize } from "../support/memo.ts";
import type { Fetched, Sources } from "../model/sources.ts";
import type { Ends } from "./sides.ts";
import { type FindPin, pinFinder } from "./pins.ts";
import type { Revision, Run } from "./run.ts";

/** Stands for this repository in a root when it has no URL. */
const NO_URL = "https://this-repository.invalid";

const finders = new WeakMap<Run, FindPin>();

export interface SideOptions {
  readonly end: "base" | "head";
  readonly revision: Revision;
  readonly config: Config;
  /** Every URL of this repository. */
  readonly urls: readonly string[];
  /** The other branches to read at this side too, as if it had been promoted to them. */
  readonly promotesTo?: (pin: { branch: string; commit: string }) => boolean;
}

export function openSides(
  session: Run,
  ends: Ends,
  promotesTo?: SideOptions["promotesTo"],
): { base: Side; head: Side } {
  const open = (end: "base" | "head"): Side =>
    openSide(session, { end, revision: ends[end], config: ends.configs[end], urls: ends.urls, promotesTo });
  const base = open("base");
  return { base, head: ends.head === ends.base ? base : open("head") };
}

/** A side, with the table of which revision each source of this repository is read at. */
function openSide(session: Run, { end, revision, config, urls, promotesTo }: SideOptions): Side {
  const { remote, repository, targetBranch, defaultBranch } = session;
  const repoURL = urls[0] ?? NO_URL;
  const ours = new Set([repoURL, ...urls].map(repositoryIdentity));
  const findPin = memoize(finders, session, () => pinFinder(session));
  const side: Fetched = { snapshot: revision.snapshot, revision: revision.commit, local: "side", credentialed: false };
  const fetches = new Map<string, Promise<Fetched>>();

  async function locate(url: string, name: string, tagPrefix: string | undefined): Promise<Fetched> {
    if (!ours.has(repositoryIdentity(url))) return remote.git(url, name, { tagPrefix });
    const wanted = name === "" || name === "HEAD" ? defaultBranch : name;
    if (wanted.replace(/^refs\/heads\//, "") === targetBranch) return remote.withSubmodules(side, url);
    const pin = await findPin(wanted, tagPrefix);
    if (!pin) return { ...(await remote.git(url, wanted, { tagPrefix })), local: "pinned", credentialed: false };
    const { commit, branch } = pin;
    if (branch !== undefined && promotesTo?.({ branch, commit }))
      return remote.withSubmodules({ ...side, branch }, url);
    const snapshot = await repository.snapshot(commit);
    return remote.withSubmodules({ snapshot, revision: commit, local: "pinned", branch, credentialed: false }, url);
  }

  const git: Sources["git"] = (url, name, { tagPrefix } = {}) =>
    memoize(fetches, `${url}\n${name}\n${tagPrefix}`, () => locate(url, name, tagPrefix));
  return {
    snapshot: revision.snapshot,
    sources: session.ledger.watchSources({ ...remote, git }, end),
    self: { repoURL, targetRevision: targetBranch },
    isOwnUrl: (url) => ours.has(repositoryIdentity(url)),
    renderer: session.renderer(config),
    observer: session.host.observer,
    config,
  };
}
