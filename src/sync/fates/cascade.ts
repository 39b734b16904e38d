import { findCluster } from "../../argocd/clusters.ts";
import { managingDefinition, resourceIdOf } from "../../argocd/parents.ts";
import { projectDefinition } from "../../argocd/projects.ts";
import { isTracked } from "../../argocd/tracking.ts";
import type { Fate } from "../../model/application-change.ts";
import type { App, Change, Resource } from "../../model/fleet.ts";
import { assumedClusterOf } from "../../queries/assumed-cluster.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { stringAt, toJsonText, valueAt } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { optionsOf } from "../options.ts";
import { adoptedBy, byResource, fate, type FateCause, isLive, type ObjectFate, type ObjectFates } from "./fate.ts";
import { newOwnersOf } from "./new-owners.ts";
import { syncFates } from "./own-sync.ts";
import { cascadingFinalizers, survivesCascade } from "./protection.ts";
import { pruneOrder } from "./pruning.ts";

// What the deletion of an Application does to its objects.
// Mirrors Argo CD v3.5.1: controller/appcontroller.go.

/** What the removal of an Application does to its objects as a whole. */
export interface Cascade extends Pick<Fate, "type" | "certain"> {
  readonly cause: FateCause;
}

/** Whether an Application's project or cluster is deleted before, with or after the Application. */
type Order = "before" | "together" | "after";

const known = new WeakMap<Change, Map<string, Promise<ObjectFates>>>();

/** Whether the removal of an Application of the base deletes its objects too. */
export async function cascadeOf(
  app: App,
  removal: Pick<Fate, "type" | "certain"> & { readonly prunesItself?: boolean },
  change: Change,
): Promise<Cascade> {
  const stay = (type: Fate["type"], cause: FateCause): Cascade => ({ type, cause, certain: true });
  if (removal.type === "left-behind") return stay("left-behind", "application-stays");
  if (cascadingFinalizers(app.manifest).length === 0) return stay("left-behind", "no-finalizer");
  if (removal.type === "orphaned") return stay("orphaned", "application-stays");

  const [cluster, project] = await Promise.all([whenClusterGoes(app, change), whenProjectGoes(app, change)]);
  // The finalizer runs only once the Application's own sync has ended, and only while its project exists.
  if (removal.prunesItself || project === "before") return stay("orphaned", "terminating");
  if (cluster === "before") return stay("left-behind", "cluster-removed");
  const needsConfirmation = (resource: Resource): boolean =>
    isLive(resource) && !survivesCascade(resource.object, app) && optionsOf(app, resource).delete === "confirm";
  if ((await resourcesOf(app))?.some(needsConfirmation)) return stay("orphaned", "delete-confirm");
  return { type: "deleted", cause: "cascade", certain: removal.certain && ![cluster, project].includes("together") };
}

/** The fates of the live objects of an Application that is removed. */
export function cascadeFates(app: App, cascade: Cascade, change: Change): Promise<ObjectFates> {
  const fateOf = async (resource: Resource): Promise<ObjectFate> => {
    const newOwners = resource.hooks.length > 0 ? [] : await newOwnersOf(resource, app, change);
    const isSpared = cascade.type !== "left-behind" && survivesCascade(resource.object, app);
    if (isSpared)
      return adoptedBy(newOwners, fate(resource, "left-behind", isTracked(resource) ? "delete-false" : "crd"));
    const shared = { ...cascade, resource, newOwners };
    if (cascade.type !== "deleted") return cascade.cause === "no-finalizer" ? adoptedBy(newOwners, shared) : shared;
    const isStillOwn = byId((await resourcesOf(pairOf(app, change)?.head)) ?? []).has(resource.id);
    return newOwners.length > 0 || isStillOwn ? { ...shared, type: "recreated" } : shared;
  };
  const byApp = memoize(known, change, () => new Map<string, Promise<ObjectFates>>());
  return memoize(byApp, `${app.id} ${cascade.type} ${cascade.cause} ${cascade.certain}`, async () =>
    byResource(await Promise.all(((await resourcesOf(app)) ?? []).filter(isLive).map(fateOf))),
  );
}

/** Undefined if the project stays. */
export async function whenProjectGoes(app: App, change: Change): Promise<Order | undefined> {
  const { project } = app.manifest.spec;
  const definition = projectDefinition(project, app.instance);
  if (!definition || projectDefinition(project, change.head)) return undefined;
  // A project's own finalizer holds it until its Applications are gone.
  if (cascadingFinalizers(definition.object).length > 0) return "after";
  return orderOf(app, ({ id }) => id === resourceIdOf(definition), change);
}

/** Undefined if the cluster stays. */
async function whenClusterGoes(app: App, change: Change): Promise<Order | undefined> {
  const { head } = change;
  if (!app.cluster.known || app.cluster.known === assumedClusterOf(app.definition)) return undefined;
  if (!("problem" in findCluster(app.manifest.spec.destination, head.clusters, head.settings))) return undefined;
  const { parent } = app.definition;
  // A cluster generator drops the Application because the cluster is gone.
  if (
    parent.type === "set" &&
    toJsonText(valueAt(parent.definition.object, "spec", "generators")).includes('"clusters":')
  )
    return "before";
  const isClusterSecret = ({ object }: Resource): boolean =>
    stringAt(object, "metadata", "labels", "argocd.argoproj.io/secret-type") === "cluster";
  return orderOf(app, isClusterSecret, change);
}

/** Only the waves of one parent's sync put two deletions in order. */
async function orderOf(app: App, isNeeded: (resource: Resource) => boolean, change: Change): Promise<Order> {
  const definition = managingDefinition(app);
  const pair = definition.parent.type === "application" ? pairOf(definition.parent, change) : undefined;
  if (!pair?.head) return "together";
  const fates = await syncFates(pair, change);
  const own = fates.get(resourceIdOf(definition));
  const needed = [...fates.values()].find(({ resource, type }) => type !== "applied" && isNeeded(resource));
  if (!own || !needed) return "together";
  if (needed.type !== "pruned") return "after";
  const lead = pruneOrder(pair.head, own.resource) - pruneOrder(pair.head, needed.resource);
  if (lead === 0) return "together";
  return lead > 0 ? "before" : "after";
}
