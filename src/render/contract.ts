// The types that the renderer shares with its tools: Helm, kustomize, directories and plugins.

import type { Plugin } from "../config/plugins.ts";
import type { Application, ApplicationSource, RepositoryEntry, Settings } from "../model/argocd.ts";
import type { Host } from "../model/host.ts";
import type { PreparedSource, RenderedObject } from "../model/rendering.ts";
import type { TreeEntry } from "../model/snapshot.ts";
import type { Binaries, Fetched, Sources } from "../model/sources.ts";
import type { NeededSetting } from "../support/errors.ts";
import type { Json } from "../support/json.ts";
import type { Input } from "./inputs.ts";
import type { Runner } from "./run/runner.ts";
import type { Workspace } from "./run/workspace.ts";

export interface RenderRequest {
  readonly application: Application;
  readonly settings: Settings;
  /** The same object for all the requests of one side, so that it can serve as a cache key. */
  readonly sources: Sources;
  readonly repositories: readonly RepositoryEntry[];
  readonly kubeVersion: string;
  readonly apiVersions: readonly string[];
  /** The values of `kustomize.buildOptions` that the pull request cannot have set. */
  readonly trustedBuildOptions: () => Promise<readonly string[]>;
  /** A root is no real Application, and its `path` may name one file. */
  readonly root?: boolean;
}

/** What all the renders of a run share. Loaded charts and kustomizations are cached by this object. */
export interface Services {
  readonly host: Host;
  readonly binaries: Binaries;
  readonly plugins: readonly Plugin[];
  /** The plugins that the base commit defines for Argo CD. Their commands are read, and never run. */
  readonly pluginsInBase: () => Promise<readonly Plugin[]>;
  /** The containers in which the base commit runs them. */
  readonly sidecarsInBase: () => Promise<readonly Json[]>;
  readonly runner: Runner;
  readonly workspace: Workspace;
}

export type Variables = ReadonlyMap<string, string>;

/** A file of a directory source. `path` is where it was found, which may be a symlink. */
export interface MatchedFile {
  readonly path: string;
  readonly file: Input;
}

/** One source of an Application, fetched and found. */
export interface Source {
  readonly request: RenderRequest;
  readonly services: Services;
  readonly spec: ApplicationSource;
  readonly fetched: Fetched;
  /** From the snapshot's root, with symlinks followed. */
  readonly directory: string;
  /** Set when a root names one manifest. */
  readonly file?: TreeEntry;
  /** Argo CD's build environment. */
  readonly variables: Variables;
  readonly reads: SourceReads;
}

/** What a source reads. A tool fills it in as it goes, so that it is known even if the tool throws. */
export interface SourceReads {
  /** Grouped by chart or kustomization. Applications that use the same one share its group. */
  readonly inputs: (readonly Input[])[];
  /** See `Preparation.watched`. Grouped like `inputs`. */
  readonly watched: (readonly string[])[];
  readonly valueFiles: PreparedSource["valueFiles"][number][];
  readonly skippedValueFiles: string[];
  readonly neededSettings: NeededSetting[];
  /** For each program that was not run, a sentence that says what stands in for it. */
  readonly standIns: Set<string>;
}

/** Records all that a source can read, and returns the units to render, without rendering them. Throws a Fault. */
export type Tool = (source: Source) => Promise<readonly RenderUnit[]>;

/** The smallest thing that is rendered and cached: a chart, a kustomization, or one file of a directory. */
export interface RenderUnit extends Pick<PreparedSource, "helmValues" | "helmCharts" | "renderWithoutEntry"> {
  /** Equal keys give equal objects, random values aside. */
  readonly key: string;
  /** A rough estimate, in milliseconds. */
  readonly cost: number;
  readonly readsApiVersions?: boolean;
  /** Set for a plugin that may read anything, so that a search of its inputs tells nothing. */
  readonly isOpaque?: boolean;
  /** Throws a Fault. It may leave out the documents that do not match `only`. */
  render(only?: RegExp): Promise<readonly ToolObject[]>;
  /** Other results that the same inputs can give. Absent when there can be none. */
  variants?(): Promise<(readonly ToolObject[])[]>;
  /** The result with `keys` and `values` in the opposite order. Absent or empty when no template calls them. */
  readonly reordered?: () => Promise<readonly ToolObject[]>;
}

export type ToolObject = Omit<RenderedObject, "source">;
