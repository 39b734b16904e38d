// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go, util/app/discovery/discovery.go.

import type { Settings } from "../model/argocd.ts";
import { RefusedError } from "../support/errors.ts";
import { KUSTOMIZATION_NAMES } from "../support/kustomization-names.ts";
import type { Source } from "./contract.ts";

export type SourceType = "helm" | "kustomize" | "directory" | "plugin";

const BLOCKS = ["kustomize", "helm", "directory", "plugin"] as const;

/** The type that `helm`, `kustomize`, `directory` or `plugin` in the source selects. */
export function explicitType({ spec, request }: Source): SourceType | undefined {
  const blocks = BLOCKS.filter((block) => spec[block] !== undefined);
  if (blocks.length > 1) throw new RefusedError(`multiple application sources defined: ${blocks.join(", ")}`);
  const [type] = blocks;
  return (type === "helm" || type === "kustomize") && !isEnabled(type, request.settings) ? "directory" : type;
}

/** The type that the folder's files show. Of several, the last in byte order decides. */
export function detectedType({ fetched, directory, request: { settings } }: Source): Exclude<SourceType, "plugin"> {
  for (const { name, kind } of fetched.snapshot.children(directory).toReversed()) {
    if (kind === "directory") continue;
    if (KUSTOMIZATION_NAMES.includes(name) && isEnabled("kustomize", settings)) return "kustomize";
    if (name.endsWith("Chart.yaml") && isEnabled("helm", settings)) return "helm";
  }
  return "directory";
}

export function isEnabled(tool: "helm" | "kustomize" | "jsonnet", settings: Settings): boolean {
  return (settings.values[`${tool}.enable`] || "true") === "true";
}
