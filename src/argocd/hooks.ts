import type { Settings } from "../model/argocd.ts";
import { type JsonObject, stringAt } from "../model/json.ts";
import { annotationItems } from "./sync-options.ts";
import { isAtLeast } from "./version.ts";

const ARGO_HOOK = "argocd.argoproj.io/hook";
const HELM_HOOK = "helm.sh/hook";

const SYNC_PHASES = new Set(["PreSync", "Sync", "PostSync", "SyncFail", "Skip"]);
const HELM_PHASES = new Map([
  ["pre-install", "PreSync"],
  ["pre-upgrade", "PreSync"],
  ["post-install", "PostSync"],
  ["post-upgrade", "PostSync"],
  ["pre-delete", "PreDelete"],
  ["post-delete", "PostDelete"],
]);

/** The phases in which a hook runs; "Skip" for one that Argo CD never applies, and none for an ordinary object. */
export function hookPhases(object: JsonObject, settings: Settings): string[] {
  const isArgoHook = stringAt(object, "metadata", "annotations", ARGO_HOOK) !== undefined;
  const helmHook = stringAt(object, "metadata", "annotations", HELM_HOOK);
  if (!isArgoHook && (helmHook === undefined || helmHook === "crd-install")) return [];

  const own = annotationItems(object, ARGO_HOOK);
  const fromHelm = annotationItems(object, HELM_HOOK).map((hook) => HELM_PHASES.get(hook) ?? "");
  // Argo CD's sync phases replace Helm's, but either annotation can ask for a deletion phase.
  const onSync = (own.some((phase) => SYNC_PHASES.has(phase)) ? own : fromHelm).filter((phase) =>
    SYNC_PHASES.has(phase),
  );
  const onDeletion = [...own, ...fromHelm].filter(
    (phase) => phase === "PostDelete" || (phase === "PreDelete" && isAtLeast(settings.version, "3.3")),
  );
  const phases = [...new Set([...onSync, ...onDeletion])].filter((phase) => phase !== "Skip");
  return phases.length > 0 ? phases : ["Skip"];
}
