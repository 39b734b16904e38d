import { hookDeletePolicies, runsOnSync } from "../../argocd/hooks.ts";
import { ignoredPaths } from "../../argocd/ignore-differences.ts";
import { syncOption } from "../../argocd/sync-options.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { type FieldPath, stringAt } from "../../support/json.ts";
import { counterpartOf, type InChange } from "../submissions.ts";

// What an apply finds in the cluster. The base stands in for it.

type DeletePolicy = ReturnType<typeof hookDeletePolicies>[number];

/** Whether it is a hook with this delete policy. */
export function hasDeletePolicy({ object, hooks }: Resource, policy: DeletePolicy): boolean {
  return hooks.length > 0 && hookDeletePolicies(object).includes(policy);
}

/** Whether a sync that succeeds applies it. */
export function isSynced({ hooks }: Resource): boolean {
  return hooks.length === 0 || runsOnSync(hooks);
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
