import { hookDeletePolicies, runsOnSync } from "../../argocd/hooks.ts";
import type { Fate } from "../../model/application-change.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { stringAt } from "../../support/json.ts";

/** Each completes "because ...", given the words for the object's Application. */
const REASONS = {
  apply: (app) => `${app} applies it`,
  replace: () => "it is under Replace=true",
  force: () => "it is under Force=true and Replace=true",
  "forced-edit": () => "it is under Force=true, and the API server refuses this edit",
  hook: () => "it is a hook",
  "owner-reference": () => "Kubernetes collects an object whose ownerReferences name no live owner",
  prune: (app) => `${app} prunes it`,
  superseded: () => "a copy with another hash in its name takes its place",
  move: (app) => `${app} prunes it as it moves`,
  shared: (app) => `${app} prunes it, if it was the last of its owners to sync it`,
  namespace: () => "its Namespace is deleted",
  definition: () => "its CRD is deleted",
  cascade: (app) => `the deletion of ${app} cascades to it`,
  adopted: () => "another Application adopts it",
  "prune-off": (app) => `${app} does not prune automatically`,
  "prune-confirm": () => "the sync waits for a confirmation, under Prune=confirm",
  "prune-false": () => "it is under Prune=false",
  "renders-nothing": (app) => `${app} renders nothing, which stalls its automated sync`,
  "cannot-sync": (app) => `${app} cannot sync`,
  "ignore-extraneous": () => "IgnoreExtraneous keeps a sync from starting",
  crd: () => "Argo CD does not track CRDs",
  "old-hook": () => "Argo CD does not prune hooks",
  "managed-namespace": () => "managedNamespaceMetadata now manages it",
  excluded: () => "Argo CD's settings now exclude its kind",
  forbidden: () => "the project no longer permits it",
  "other-cluster": (app) => `${app} now deploys to another cluster`,
  "application-stays": (app) => `${app} stays`,
  "no-finalizer": (app) => `the removal of ${app} does not cascade (it has no resources finalizer)`,
  "cluster-removed": (app) => `the removal of ${app} does not cascade (its cluster is removed from Argo CD too)`,
  "delete-false": (app) => `it is marked to outlive ${app}`,
  "delete-confirm": (app) => `the deletion of ${app} waits for a confirmation, under Delete=confirm`,
  terminating: (app) => `${app} hangs in Terminating`,
} satisfies Record<string, (app: string) => string>;

export type FateCause = keyof typeof REASONS;

/** What becomes of one live object. */
export interface ObjectFate extends Pick<Fate, "type" | "certain"> {
  /** As the base has it. */
  readonly resource: Resource;
  readonly cause: FateCause;
  /** The other Applications that render it at head, if its own no longer does. */
  readonly newOwners: readonly App[];
}

/** By `Resource.id`. */
export type ObjectFates = ReadonlyMap<string, ObjectFate>;

export function fate(resource: Resource, type: Fate["type"], cause: FateCause): ObjectFate {
  return { resource, type, cause, certain: true, newOwners: [] };
}

export function reasonFor(cause: FateCause, app = "its Application"): string {
  return REASONS[cause](app);
}

export function byResource(fates: readonly ObjectFate[]): ObjectFates {
  return new Map(fates.map((item) => [item.resource.id, item]));
}

/** An object that stays passes to the Applications that render it now, if there are any. */
export function adoptedBy(newOwners: readonly App[], survivor: ObjectFate): ObjectFate {
  return newOwners.length > 0 ? { ...survivor, type: "moved", cause: "adopted", newOwners } : survivor;
}

/** Whether an object of the base is in the cluster between syncs, under a name that git tells. */
export function isLive({ hooks, object }: Resource): boolean {
  if (!stringAt(object, "metadata", "name")) return false;
  return hooks.length === 0 || (runsOnSync(hooks) && !hookDeletePolicies(object).includes("HookSucceeded"));
}

export function isNamespace({ group, kind }: Resource): boolean {
  return group === "" && kind === "Namespace";
}
