import { type JsonObject, stringAt } from "../support/json.ts";
import { builtInKindsNamed } from "./built-in-kinds.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/runtime/schema/group_version.go.

/** The two halves of `apiVersion`. The core group is "". Both are "" when it has too many slashes, as in Kubernetes. */
export function groupVersionOf(object: JsonObject): { group: string; version: string } {
  const [first = "", second, excess] = (stringAt(object, "apiVersion") ?? "").split("/");
  if (excess !== undefined) return { group: "", version: "" };
  return second === undefined ? { group: "", version: first } : { group: first, version: second };
}

/** Undefined for a kind that is not built into Kubernetes. */
export function isBuiltInClusterScoped(group: string, kind: string): boolean | undefined {
  return builtInKindsNamed(kind).find((known) => known.group === group)?.clusterScoped;
}

export function isCrd({ group, kind }: { readonly group: string; readonly kind: string }): boolean {
  return group === "apiextensions.k8s.io" && kind === "CustomResourceDefinition";
}

export function isCrdObject(object: JsonObject): boolean {
  return object.kind === "CustomResourceDefinition" && groupVersionOf(object).group === "apiextensions.k8s.io";
}
