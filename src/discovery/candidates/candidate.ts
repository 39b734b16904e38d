import type { RootConfig } from "../../config/schema.ts";
import { valueFilesOf } from "../../fleet/spec.ts";

/** A file, kustomization, chart, Jsonnet program or helmfile that may be a root. */
export interface RootCandidate {
  readonly kind: "file" | "kustomization" | "chart" | "jsonnet" | "helmfile";
  readonly root: RootConfig;
  /** For a chart, the environment that its values file is named for: the `prod` of `values-prod.yaml`. */
  readonly variant?: string;
  /** A chart that reads values, though git holds none for it: Terraform or a script passes them. */
  readonly hasNoValues?: boolean;
  /** It holds projects, clusters or settings, and no Application or set. */
  readonly controlPlaneOnly?: boolean;
  /** It lies beside files or bases that kustomizations list, but none lists it. */
  readonly unlisted?: boolean;
  /** It lacks a name, or has placeholders that do not parse: a template for another tool, or a mistake. */
  readonly mayBeTemplate?: boolean;
  /** It has the `# Source:` comment that `helm template` writes. */
  readonly fromHelm?: boolean;
  /** A kustomization names it in a comment only. */
  readonly commentedOut?: boolean;
  /** The files and bases that give a kustomization its Applications. They replace it if it cannot be evaluated. */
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

/** Why something is no root. A plain string is a guess, so its Applications may be live. `unused` is certain. */
export type WhyNotARoot = string | ReturnType<typeof unused>;

export function unused(reason: string): { reason: string; isUnused: true } {
  return { reason, isUnused: true };
}

/** Identifies what an Application or a root renders: a file, a folder, or a chart with one values file. */
export type SourceKey = string;

/** Stands for the values file in a key when a set chooses the values, and so may use any of the chart's. */
export const ANY_VALUES = "*";

export function sourceKeyOf({ kind, root, variant }: RootCandidate): SourceKey {
  if (kind === "helmfile") return variant === undefined ? root.path : `${root.path} ${variant}`;
  return kind === "file" || kind === "jsonnet" ? root.path : folderKey(root.path, valueFilesOf(root).at(-1));
}

export function folderKey(folder: string, valuesFile?: string): SourceKey {
  return `${folder || "."}/${valuesFile === undefined ? "" : ` ${valuesFile}`}`;
}

/** The path that tells a candidate from the others: its last values file, or else its own path. */
export function distinctPathOf({ root }: RootCandidate): string {
  return valueFilesOf(root).at(-1) ?? root.path;
}
