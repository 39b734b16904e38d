import { ownCrd } from "../argocd/own-crds.ts";
import { isBuiltInClusterScoped, isCrd } from "../kubernetes/identity.ts";
import type * as Server from "../kubernetes/server/index.ts";
import type { ApplyRequest } from "../kubernetes/server/request.ts";
import type { App, Change, Resource } from "../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../queries/change.ts";
import { isEqual, stringAt } from "../support/json.ts";
import { once } from "../support/memo.ts";
import { type Indexer, indexOfApp } from "./cluster/search.ts";
import { diffMethodOf } from "./diff-method.ts";
import { optionsOf } from "./options.ts";

// How Argo CD hands an Application's objects to the API server.

/** One object on its way to the server. */
export interface Submission {
  readonly app: App;
  readonly resource: Resource;
  readonly request: ApplyRequest;
}

/** `change` is undefined where there is one side only. */
export interface InChange {
  readonly change: Change | undefined;
}

export const loadServer: () => Promise<typeof Server> = once(() => import("../kubernetes/server/index.ts"));

export const CRDS_BY_KIND: Indexer<Resource> = (resources) =>
  resources.filter(isCrd).map((crd) => [kindKey(definedKind(crd)), crd]);

export function definedKind({ object }: Resource): { group: string; kind: string } {
  return { group: stringAt(object, "spec", "group") ?? "", kind: stringAt(object, "spec", "names", "kind") ?? "" };
}

export function kindKey({ group, kind }: { group: string; kind: string }): string {
  return `${group}/${kind}`;
}

/** All that an Application renders, but for the hooks that never run. */
export async function appliedResources(app: App | undefined): Promise<Resource[]> {
  return ((await resourcesOf(app)) ?? []).filter(({ hooks }) => !hooks.includes("Skip"));
}

export function isCustom({ group, kind }: Resource): boolean {
  return group.includes(".") && isBuiltInClusterScoped(group, kind) === undefined && !ownCrd(group, kind);
}

export async function submissionOf(app: App, resource: Resource): Promise<Submission> {
  const crd = isCustom(resource)
    ? (await crdFor(app, resource))?.resource.object
    : ownCrd(resource.group, resource.kind);
  return {
    app,
    resource,
    request: { kubeVersion: app.cluster.kubeVersion, method: optionsOf(app, resource).method, crd },
  };
}

/** The CRD of a custom resource: the Application's own, else any that is rendered for its cluster. */
export async function crdFor(app: App, resource: Resource): Promise<{ app: App; resource: Resource } | undefined> {
  const own = await ownDefinition(app, resource);
  return own ? { app, resource: own } : app.instance.crd(app.cluster.id, resource.group, resource.kind);
}

/** The same object on the change's other side, if it is on the same cluster there. */
export async function counterpartOf(
  app: App,
  resource: Resource,
  { change }: InChange,
): Promise<{ app: App; resource: Resource } | undefined> {
  const pair = pairOf(app, change);
  const other = pair?.head === app ? pair.base : pair?.head;
  const resources = other?.cluster.id === app.cluster.id ? await resourcesOf(other) : undefined;
  const found = resources && byId(resources).get(resource.id);
  return other && found && { app: other, resource: found };
}

export async function isUntouched(app: App, resource: Resource, context: InChange): Promise<boolean> {
  const other = await counterpartOf(app, resource, context);
  if (!other || !isEqual(other.resource.object, resource.object)) return false;
  const treatmentIn = (side: App): unknown[] => [
    optionsOf(side, resource).method,
    diffMethodOf(side, resource),
    side.manifest.spec.ignoreDifferences,
  ];
  return isEqual(treatmentIn(other.app), treatmentIn(app));
}

export async function ownDefinition(app: App, resource: Resource): Promise<Resource | undefined> {
  return (await indexOfApp(app, CRDS_BY_KIND)).get(kindKey(resource))?.[0];
}
