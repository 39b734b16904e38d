import { exclusionsFor } from "../../argocd/exclusions.ts";
import { isAutomated, syncOption } from "../../argocd/sync-options.ts";
import { isTracked } from "../../argocd/tracking.ts";
import { withHashMasked } from "../../kubernetes/hash-suffix.ts";
import type { App, Change, Resource } from "../../model/fleet.ts";
import { byId, pairOf, type RenderedPair, resourcesOf } from "../../queries/change.ts";
import { failsOnShared, optionsOf } from "../options.ts";
import { cannotSync, isCompared, permissionsOf, triggersSync } from "../trigger.ts";
import { adoptedBy, fate, type FateCause, isNamespace, type ObjectFate } from "./fate.ts";
import { newOwnersOf } from "./new-owners.ts";
import { prunesOnMerge, refusesToEmpty } from "./protection.ts";

// Mirrors Argo CD v3.5.1: controller/state.go, gitops-engine/pkg/sync/sync_context.go.

/** The fates of the live objects that an Application no longer has a manifest for. */
export async function pruningFates(
  gone: readonly Resource[],
  sides: RenderedPair,
  change: Change,
): Promise<ObjectFate[]> {
  if (gone.length === 0) return [];
  const whyKept = reasonNeverPruned(sides);
  const prunable = gone.filter((resource) => !whyKept(resource));
  const whyDelayed = await reasonPrunedLater(prunable, sides);
  const stems = new Set(sides.after.map(({ id }) => withHashMasked(id)));

  const fateOf = async (resource: Resource): Promise<ObjectFate> => {
    const [kept, delayed] = [whyKept(resource), whyDelayed(resource)];
    const survivor = kept ? fate(resource, "left-behind", kept) : delayed && fate(resource, "orphaned", delayed);
    // An everyday edit of a generated ConfigMap must not cost a search of the cluster's other Applications.
    const isSuperseded = withHashMasked(resource.id) !== resource.id && stems.has(withHashMasked(resource.id));
    if (isSuperseded) return survivor ?? fate(resource, "pruned", "superseded");
    const newOwners = resource.hooks.length > 0 ? [] : await newOwnersOf(resource, sides.base, change);
    if (survivor) return adoptedBy(newOwners, survivor);
    return { ...(await prunedFate(resource, newOwners, sides.base, change)), newOwners };
  };
  return Promise.all(gone.map(fateOf));
}

/** Gives the reason, if there is one, why no sync will prune an object. */
function reasonNeverPruned({ base, head }: RenderedPair): (resource: Resource) => FateCause | undefined {
  const isExcluded = exclusionsFor(head.instance.settings, head.cluster.known?.server ?? head.cluster.name);
  const [permitted, permits] = [permissionsOf(base), permissionsOf(head)];
  const { destination, syncPolicy } = head.manifest.spec;
  return (resource) => {
    if (resource.hooks.length > 0) return "old-hook";
    if (!isTracked(resource)) return "crd";
    if (isExcluded(resource.group, resource.kind)) return "excluded";
    if (permitted(resource) && !permits(resource)) return "forbidden";
    if (isNamespace(resource) && resource.name === destination.namespace && syncPolicy?.managedNamespaceMetadata)
      return "managed-namespace";
    return optionsOf(head, resource).prune === "no" ? "prune-false" : undefined;
  };
}

/** Gives the reason, if there is one, why the merge does not prune an object that a later sync will. */
async function reasonPrunedLater(
  prunable: readonly Resource[],
  sides: RenderedPair,
): Promise<(resource: Resource) => FateCause | undefined> {
  const { head, after } = sides;
  if (!prunesOnMerge(head)) return () => "prune-off";
  if (cannotSync(sides)) return () => "cannot-sync";
  if (refusesToEmpty(head) && !after.some(isCompared)) return () => "renders-nothing";
  if (!(await triggersSync(sides))) return () => "ignore-extraneous";
  // One object that needs a confirmation holds up its whole wave, and those after it.
  const firstHeld = prunable
    .filter((resource) => optionsOf(head, resource).prune === "confirm")
    .reduce((first, resource) => Math.min(first, pruneOrder(head, resource)), Infinity);
  return (resource) => (pruneOrder(head, resource) >= firstHeld ? "prune-confirm" : undefined);
}

/** Objects with a lower number are pruned earlier: the waves run backwards, and PruneLast follows them all. */
export function pruneOrder(app: App, resource: Resource): number {
  const isLast = syncOption("PruneLast", app.manifest, resource.object) === "true";
  return isLast ? Number.MAX_SAFE_INTEGER : -optionsOf(app, resource).wave;
}

/** An object escapes the prune only if its new owner puts its own tracking mark on it first, and that mark stays. */
async function prunedFate(
  resource: Resource,
  newOwners: readonly App[],
  base: App,
  change: Change,
): Promise<ObjectFate> {
  for (const newOwner of newOwners) {
    const earlier = pairOf(newOwner, change)?.base;
    if (earlier?.cluster.id === base.cluster.id && byId((await resourcesOf(earlier)) ?? []).has(resource.id))
      return { ...fate(resource, isAutomated(newOwner.manifest) ? "recreated" : "pruned", "shared"), certain: false };
  }
  const automated = newOwners.filter(({ manifest }) => isAutomated(manifest));
  if (automated.length === 0) return fate(resource, "pruned", "prune");
  const takesItBack = base.manifest.spec.syncPolicy?.automated?.selfHeal === true;
  return { ...fate(resource, "recreated", "move"), certain: takesItBack || automated.every(failsOnShared) };
}
