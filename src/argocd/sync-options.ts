import type { Application } from "../model/argocd.ts";
import { type JsonObject, stringAt } from "../support/json.ts";

// Mirrors Argo CD v3.5.1: controller/sync.go, gitops-engine/pkg/sync/sync_context.go.
// Mirrors Argo CD v3.5.1: gitops-engine/pkg/sync/syncwaves/waves.go, gitops-engine/pkg/sync/resource/annotations.go.

/** Once the Application turns one of these on, no object can turn it off. */
const ONE_WAY_OPTIONS = new Set(["Replace", "PruneLast", "SkipDryRunOnMissingResource"]);

/** The value of an option such as `Prune` or `ServerSideApply`: the object's own, else the Application's. */
export function syncOption(name: string, application: Application, object?: JsonObject): string | undefined {
  const valueIn = (options: readonly string[] = []): string | undefined =>
    options.find((option) => option.startsWith(`${name}=`))?.slice(name.length + 1);
  // Argo CD reads Force from an object only.
  const inherited = name === "Force" ? undefined : valueIn(application.spec.syncPolicy?.syncOptions);
  if (!object || (inherited === "true" && ONE_WAY_OPTIONS.has(name))) return inherited;
  return valueIn(annotationItems(object, "argocd.argoproj.io/sync-options")) ?? inherited;
}

export function isAutomated(application: Application): boolean {
  const automated = application.spec.syncPolicy?.automated;
  return automated !== undefined && automated.enabled !== false;
}

export function prunesAutomatically(application: Application): boolean {
  return isAutomated(application) && application.spec.syncPolicy?.automated?.prune === true;
}

/** Argo CD's wave, else Helm's hook weight, else 0. */
export function syncWave(object: JsonObject): number {
  for (const key of ["argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"]) {
    const text = stringAt(object, "metadata", "annotations", key) ?? "";
    if (/^[+-]?\d+$/.test(text)) return Number(text);
  }
  return 0;
}

/** The items of a comma-separated annotation. */
export function annotationItems(object: JsonObject, key: string): string[] {
  const items = stringAt(object, "metadata", "annotations", key)?.split(",") ?? [];
  return items.map((item) => item.trim()).filter(Boolean);
}
