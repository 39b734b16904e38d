import type { Settings } from "../model/argocd.ts";
import { type JsonObject, stringAt } from "../support/json.ts";
import { annotationItems } from "./sync-options.ts";
import { isAtLeast } from "./version.ts";

// Mirrors Argo CD v3.5.1: gitops-engine/pkg/sync/hook/hook.go, gitops-engine/pkg/sync/hook/delete_policy.go.
// Mirrors Argo CD v3.5.1: gitops-engine/pkg/sync/hook/helm/type.go, controller/hook.go.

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

const DELETE_POLICIES = [
  ["BeforeHookCreation", "before-hook-creation"],
  ["HookSucceeded", "hook-succeeded"],
  ["HookFailed", "hook-failed"],
] as const;

/** When a hook is deleted. */
export function hookDeletePolicies(object: JsonObject): (typeof DELETE_POLICIES)[number][0][] {
  const own = annotationItems(object, "argocd.argoproj.io/hook-delete-policy");
  const fromHelm = annotationItems(object, "helm.sh/hook-delete-policy");
  const policies = DELETE_POLICIES.filter(([name, inHelm]) => own.includes(name) || fromHelm.includes(inHelm));
  return policies.length > 0 ? policies.map(([name]) => name) : ["BeforeHookCreation"];
}

/** Whether every successful sync creates this hook. */
export function runsOnSync(phases: readonly string[]): boolean {
  return phases.some((phase) => phase === "PreSync" || phase === "Sync" || phase === "PostSync");
}

/** Whether the object has `hook: Skip` and no other phase. Argo CD then leaves its live object alone. */
export function isSkipped(object: JsonObject): boolean {
  const phases = annotationItems(object, ARGO_HOOK);
  return phases.length > 0 && phases.every((phase) => phase === "Skip");
}
