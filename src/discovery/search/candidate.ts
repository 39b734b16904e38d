import type { RootConfig } from "../../config/schema.ts";

/** A place that Applications, or what an Argo CD knows, may first come from. */
export interface Candidate {
  readonly kind: "file" | "kustomization" | "chart" | "jsonnet";
  readonly root: RootConfig;
  /** What tells it from its siblings: the `prod` of `values-prod.yaml`. */
  readonly variant?: string;
  /** It holds projects, clusters or settings, and no Application or set. */
  readonly supportOnly?: boolean;
  /** A file beside a kustomization that does not list it. */
  readonly unlisted?: boolean;
}

/** Something that names an Argo CD kind and is no root. */
export interface PassedOver {
  readonly path: string;
  readonly reason: string;
}
