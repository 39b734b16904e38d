import type { Config } from "../config/schema.ts";
import type { Application } from "../model/argocd.ts";
import type { NeededSetting } from "../support/errors.ts";
import type { Observer } from "../model/host.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Sources } from "../model/sources.ts";
import type { Renderer } from "../render/renderer.ts";

/** What the walk needs of one side of a change. */
export interface Side {
  readonly snapshot: Snapshot;
  /** Reads this repository by the table of revisions, and fetches the rest. */
  readonly sources: Sources;
  /** A URL and a revision for which `sources` gives this side. */
  readonly self: { readonly repoURL: string; readonly targetRevision: string };
  readonly isOwnUrl: (url: string) => boolean;
  readonly renderer: Renderer;
  readonly observer: Observer;
  /** The fleet as this side describes it, and all else as the base does. */
  readonly config: Config;
}

/** What the base's instances have: the kustomize build options that may be obeyed, and the settings that may be assumed. */
export interface Vouched {
  readonly buildOptions: readonly string[];
  readonly assumed: readonly NeededSetting[];
}

/** Whose word counts for settings that could lift a guard: the instance's own, or the base's. */
export type BuildTrust = "own" | (() => Promise<Vouched>);

/** The Application of that name which the cluster holds now: the base's. */
export type FindLive = (namespace: string, name: string) => Promise<Application | undefined>;
