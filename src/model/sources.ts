import type { Fault } from "../support/errors.ts";
import type { JsonObject } from "../support/json.ts";
import type { Snapshot } from "./snapshot.ts";

/** A source at one exact revision. */
export interface Fetched {
  readonly snapshot: Snapshot;
  /** The commit, chart version or digest: Argo CD's `ARGOCD_APP_REVISION`. */
  readonly revision: string;
  /** Set when it is this repository. `side`: it is the base or head under review, so a pull request can change it. */
  readonly local?: "side" | "pinned";
  /** Set when it is this repository at a branch other than the target branch. */
  readonly branch?: string;
  /** It took a credential to fetch, so it must stay out of shared caches and public reports. */
  readonly credentialed: boolean;
  /** The submodules that could not be fetched, by path. A source that can read one has that fault. */
  readonly missingSubmodules?: ReadonlyMap<string, Fault>;
  /**
   * For a chart of a Helm repository: the version and annotations of each release after that one and before this one,
   * in rising order. Undefined if the repository's index cannot be read.
   */
  readonly releasesSince?: (version: string) => Promise<readonly JsonObject[] | undefined>;
}

export interface ChartReference {
  /** A Helm repository, or an OCI registry (`oci://`, or no scheme). */
  readonly repoURL: string;
  readonly chart: string;
  /** An exact version, or a range. */
  readonly version: string;
  /** From the repository's Secret in Argo CD. */
  readonly enableOCI?: boolean;
  readonly plainHttp?: boolean;
}

/**
 * Where renderers and git generators get their files. Each thing is resolved and fetched once per run.
 * A revision, version or chart that does not exist is a RefusedError; the network or a login is a NotEvaluatedError.
 */
export interface Sources {
  /** With a source's `tagPrefix`, `revision` is a version or range among the tags that start with it. */
  git(repoURL: string, revision: string, options?: { tagPrefix?: string }): Promise<Fetched>;
  /** The snapshot's root is the chart's own folder, which holds Chart.yaml. */
  chart(reference: ChartReference): Promise<Fetched>;
  /** An `oci://` artifact, unpacked like a repository. */
  artifact(repoURL: string, revision: string, options?: { plainHttp?: boolean }): Promise<Fetched>;
  /** A values file or kustomize resource named by URL. */
  download(url: string): Promise<Buffer>;
}

/** A custom kind's schema in the public CRD catalog. Undefined if it has none, or cannot be reached. */
export type CrdCatalog = (type: { group: string; kind: string; version: string }) => Promise<JsonObject | undefined>;

export type ToolName = "helm" | "kustomize" | "jsonnet";

export interface Binary {
  readonly name: ToolName;
  readonly path: string;
  readonly version: string;
  /** The version that the user's Argo CD ships. */
  readonly expected: string;
}

/** Finds or downloads renderers. One that cannot be had is a NotEvaluatedError. */
export interface Binaries {
  find(name: ToolName, argocdVersion: string): Promise<Binary>;
  /** Those found so far, for the report. */
  used(): readonly Binary[];
}
