import { hookDeletePolicies, runsOnSync } from "../../argocd/hooks.ts";
import { syncOption } from "../../argocd/sync-options.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { isEqual, listAt, stringAt } from "../../support/json.ts";
import { optionsOf } from "../options.ts";
import { refusalsOf } from "../problems/updates.ts";
import { fate, isNamespace, type ObjectFate } from "./fate.ts";
import { prunesOnMerge } from "./protection.ts";

// Mirrors Argo CD v3.5.1: gitops-engine/pkg/sync/sync_context.go.

/** What a sync does to a live object that it has a manifest for. */
export function appliedFate(app: App, live: Resource, target: Resource): ObjectFate {
  if (runsOnSync(target.hooks)) {
    const policies = hookDeletePolicies(target.object);
    if (policies.includes("HookSucceeded")) return fate(live, "deleted", "hook");
    if (policies.includes("BeforeHookCreation")) return fate(live, "recreated", "hook");
    // The live object has no manifest now, and is pruned unless the hook is applied over it first.
    const isPruned = live.hooks.length === 0 && prunesOnMerge(app) && optionsOf(app, live).prune === "yes";
    if (isPruned && !target.hooks.includes("PreSync")) return fate(live, "recreated", "hook");
  } else if (target.hooks.length > 0) return fate(live, "applied", "apply");

  // Git cannot tell whether an object with that uid exists. One that is pasted from another cluster does not.
  const owners = ownerUids(target);
  if (owners.length > 0 && !owners.some((uid) => ownerUids(live).includes(uid)))
    return { ...fate(live, "deleted", "owner-reference"), certain: false };

  const { method, force } = optionsOf(app, target, live);
  const isPassedOver = syncOption("ApplyOutOfSyncOnly", app.manifest) === "true" && isEqual(live.object, target.object);
  if (method !== "replace" || isPassedOver) return fate(live, "applied", "apply");
  // Argo CD updates these two kinds in place, so as not to lose what they hold.
  const isRecreated = force && !isCrd(target) && !isNamespace(target);
  return isRecreated ? fate(live, "recreated", "force") : fate(live, "replaced", "replace");
}

/** Under Force=true, client-side apply deletes an object whose edit the API server refuses, and creates it again. */
export async function isForcedOver(app: App, live: Resource, target: Resource): Promise<boolean> {
  const { method, force } = optionsOf(app, target, live);
  if (!force || method !== "client-side" || target.hooks.length > 0 || isEqual(live.object, target.object))
    return false;
  return (await refusalsOf({ app, live, resource: target }, method)).some(({ refused }) => refused);
}

function ownerUids({ object }: Resource): string[] {
  return listAt(object, "metadata", "ownerReferences").flatMap((owner) => stringAt(owner, "uid") ?? []);
}
