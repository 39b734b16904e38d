import type { Plugin } from "../config/plugins.ts";
import type { Application, ApplicationSource, RepositoryEntry, Settings } from "../model/argocd.ts";
import type { Host } from "../model/host.ts";
import type { PreparedSource, RenderedObject } from "../model/rendering.ts";
import type { TreeEntry } from "../model/snapshot.ts";
import type { Binaries, Fetched, Sources } from "../model/sources.ts";
import type { NeededSetting } from "../support/errors.ts";
import type { Variables } from "./environment.ts";
import type { BuiltChart } from "./helm/build.ts";
import type { Input } from "./inputs.ts";
import type { Graph } from "./kustomize/graph.ts";
import type { Memo } from "./reuse.ts";
import type { Runner } from "./run/runner.ts";
import type { Workspace } from "./run/workspace.ts";

export interface RenderRequest {
  readonly application: Application;
  readonly settings: Settings;
  /** The same object for all the requests of one side: work is shared by it. */
  readonly sources: Sources;
  readonly repositories: readonly RepositoryEntry[];
  readonly kubeVersion: string;
  readonly apiVersions: readonly string[];
  /** The values of `kustomize.buildOptions` that the pull request cannot have set. */
  readonly trustedBuildOptions: () => Promise<readonly string[]>;
  /** A root is no real Application, and its `path` may name one file. */
  readonly root?: boolean;
}

/** What all the renders of a run share. */
export interface Services {
  readonly host: Host;
  readonly binaries: Binaries;
  readonly plugins: readonly Plugin[];
  readonly runner: Runner;
  readonly workspace: Workspace;
  readonly charts: Memo<BuiltChart>;
  readonly graphs: Memo<Graph>;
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
  readonly notes: Notes;
}

/** Filled in as a tool goes, so that what it had found is still known when it throws. */
export interface Notes {
  /** In groups, which many Applications share. */
  readonly inputs: (readonly Input[])[];
  readonly valueFiles: PreparedSource["valueFiles"][number][];
  readonly skippedValueFiles: string[];
  readonly neededSettings: NeededSetting[];
}

/** Notes all that a source can read, and says how to render it, without doing so. Throws a Fault. */
export type Tool = (source: Source) => Promise<readonly Part[]>;

/** A chart, a kustomization, or one file of a directory. */
export interface Part {
  /** Equal keys give equal objects, random values aside. */
  readonly key: string;
  /** A rough estimate, in milliseconds. */
  readonly cost: number;
  readonly readsApiVersions?: boolean;
  /** Set when its inputs cannot be searched. */
  readonly isOpaque?: boolean;
  /** Throws a Fault. It may leave out the documents that do not match `only`. */
  render(only?: RegExp): Promise<readonly Emitted[]>;
  /** Other results that the same inputs can give. Absent when there can be none. */
  variants?(): Promise<(readonly Emitted[])[]>;
  /** The result with `keys` and `values` in the opposite order. Absent when no template calls them. */
  readonly reordered?: () => Promise<readonly Emitted[]>;
}

export type Emitted = Omit<RenderedObject, "source">;
