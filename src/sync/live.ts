import { ignoredPaths } from "../argocd/ignore-differences.ts";
import { annotationItems, syncOption } from "../argocd/sync-options.ts";
import type { App, Resource } from "../model/fleet.ts";
import { type FieldPath, stringAt } from "../model/json.ts";
import { counterpartOf, type InChange } from "./submissions.ts";

// What an apply finds in the cluster. The base stands in for it.

const HELM_POLICIES = new Map([
  ["before-hook-creation", "BeforeHookCreation"],
  ["hook-succeeded", "HookSucceeded"],
  ["hook-failed", "HookFailed"],
]);

/** The phases of a sync that succeeds, in their order. */
export const PHASES = ["PreSync", "Sync", "PostSync"];

/** Mirrors Argo CD v3.5.1, gitops-engine/pkg/sync/hook/hook.go. An object that is no hook has no policy. */
export function hasDeletePolicy({ object, hooks }: Resource, policy: string): boolean {
  const policies = [
    ...annotationItems(object, "argocd.argoproj.io/hook-delete-policy").filter((each) =>
      [...HELM_POLICIES.values()].includes(each),
    ),
    ...annotationItems(object, "helm.sh/hook-delete-policy").flatMap((each) => HELM_POLICIES.get(each) ?? []),
  ];
  return hooks.length > 0 && (policies.length > 0 ? policies : ["BeforeHookCreation"]).includes(policy);
}

/** Whether a sync that succeeds applies it. */
export function isSynced({ hooks }: Resource): boolean {
  return hooks.length === 0 || hooks.some((phase) => PHASES.includes(phase));
}

/** The object that a resource of the head is applied over; undefined if the sync creates it. */
export async function liveObjectOf(
  app: App,
  resource: Resource,
  context: InChange,
): Promise<{ app: App; resource: Resource } | undefined> {
  if (
    !stringAt(resource.object, "metadata", "name") ||
    !isSynced(resource) ||
    hasDeletePolicy(resource, "BeforeHookCreation")
  )
    return undefined;
  const live = await counterpartOf(app, resource, context);
  return live && isSynced(live.resource) && !hasDeletePolicy(live.resource, "HookSucceeded") ? live : undefined;
}

/** The fields that a sync leaves as they are live. Ignoring a difference only hides it, unless the sync is told to respect that. */
export async function keptPaths(app: App, ...versions: Resource[]): Promise<FieldPath[]> {
  if (syncOption("RespectIgnoreDifferences", app.manifest) !== "true") return [];
  return (
    await Promise.all(versions.map((version) => ignoredPaths(version, app.manifest, app.instance.settings)))
  ).flat();
}
