import type { RootConfig } from "../../config/schema.ts";
import { valueFilesOf } from "../../fleet/spec.ts";

/** A place that Applications, or what an Argo CD knows, may first come from. */
export interface RootCandidate {
  readonly kind: "file" | "kustomization" | "chart" | "jsonnet";
  readonly root: RootConfig;
  /** What a chart's values file stands for: the `prod` of `values-prod.yaml`. */
  readonly variant?: string;
  /** It holds projects, clusters or settings, and no Application or set. */
  readonly controlPlaneOnly?: boolean;
  /** It lies among what kustomizations assemble, and none lists it. */
  readonly unlisted?: boolean;
  /** It lacks a name, or has placeholders that do not parse: a template for another tool, or a mistake. */
  readonly mayBeTemplate?: boolean;
  /** It has the `# Source:` comment that `helm template` writes. */
  readonly fromHelm?: boolean;
  /** A kustomization names it in a comment only. */
  readonly commentedOut?: boolean;
  /** What a kustomization takes its Applications from. These stand in for it when it cannot be evaluated. */
  readonly parts?: () => readonly RootCandidate[];
}

/** Something that names an Argo CD kind and is no root. */
export interface PassedOver {
  readonly path: string;
  readonly reason: string;
  /** Git shows that it is not applied as it stands: it is a patch or a base, say, or another root renders it. */
  readonly isUnused?: boolean;
  /**
   * Set when it holds an Application or a set that may be live all the same: the paths of this repository that their
   * sources name, as globs. One that matches a folder covers all below it.
   */
  readonly reads?: readonly string[];
  /** With `reads`: the names of the files that those sources may take from a chart's folder as values, as globs. */
  readonly valueFileNames?: readonly string[];
}

/** Why something is no root. Plain text is a guess, so what it passes over may be live. */
export type WhyNotARoot = string | ReturnType<typeof unused>;

export function unused(reason: string): { reason: string; isUnused: true } {
  return { reason, isUnused: true };
}

/** Identifies what is rendered: a file, a folder, or a chart with the values file of one environment. */
export type SourceKey = string;

/** In place of a values file: a set chooses the values, so it renders the chart for all that are in use. */
export const ANY_VALUES = "*";

export function sourceKeyOf({ kind, root }: RootCandidate): SourceKey {
  return kind === "file" || kind === "jsonnet" ? root.path : folderKey(root.path, valueFilesOf(root).at(-1));
}

export function folderKey(folder: string, valuesFile?: string): SourceKey {
  return `${folder || "."}/${valuesFile === undefined ? "" : ` ${valuesFile}`}`;
}

/** The path that tells a candidate from the others. */
export function distinctPathOf({ root }: RootCandidate): string {
  return valueFilesOf(root).at(-1) ?? root.path;
}
