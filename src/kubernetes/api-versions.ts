import { type JsonObject, listAt, stringAt, valueAt } from "../support/json.ts";
import { builtInKinds, isServedIn, kubeMinorOf } from "./built-in-kinds.ts";

// Mirrors Argo CD v3.5.1: util/argo/argo.go.

/** What Argo CD tells Helm of a default cluster: `group/version` and `group/version/Kind` of all it can watch, sorted. */
export function builtInApiVersions(kubeVersion: string): string[] {
  const release = kubeMinorOf(kubeVersion);
  const served = builtInKinds().filter((kind) => isServedIn(kind, release));
  return [...new Set(served.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]))].sort();
}

/** What Argo CD's own CRDs add to that list, on the cluster that it runs on. */
export const ARGO_CD_APIS = ["", "/AppProject", "/Application", "/ApplicationSet"].map(
  (kind) => `argoproj.io/v1alpha1${kind}`,
);

/** What a CRD adds to that list. */
export function crdApiVersions(crd: JsonObject): string[] {
  const group = stringAt(crd, "spec", "group");
  const kind = stringAt(crd, "spec", "names", "kind");
  if (!group || !kind) return [];
  return servedVersionsOf(crd).flatMap((version) => [`${group}/${version}`, `${group}/${version}/${kind}`]);
}

export function servedVersionsOf(crd: JsonObject): string[] {
  return listAt(crd, "spec", "versions")
    .filter((version) => valueAt(version, "served") === true)
    .flatMap((version) => stringAt(version, "name") ?? []);
}
