import { ownCrd } from "../../argocd/own-crds.ts";
import { annotationItems, syncOption } from "../../argocd/sync-options.ts";
import { isBuiltInClusterScoped, isCrd } from "../../kubernetes/identity.ts";
import type * as Server from "../../kubernetes/server/index.ts";
import type { ApplyMethod, Request } from "../../kubernetes/server/request.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { isEqual, type JsonObject, stringAt } from "../../model/json.ts";
import { once } from "../../model/memo.ts";
import { entriesOf, type Indexer } from "../../sync/neighbours.ts";
import type { RuleContext } from "../rule.ts";
import { byId, pairOf, resourcesOf } from "../../model/sides.ts";
import { hasOwnNodePortRange, hasUnusualNodePort } from "./node-ports.ts";

// How Argo CD hands an Application's objects to the API server.

/** One object on its way to the server. */
export interface Submission {
  readonly app: App;
  readonly resource: Resource;
  readonly request: Request;
}

export const loadServer: () => Promise<typeof Server> = once(() => import("../../kubernetes/server/index.ts"));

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

export function applyMethodOf(app: App, object: JsonObject): ApplyMethod {
  if (syncOption("Replace", app.manifest, object) === "true") return "replace";
  return syncOption("ServerSideApply", app.manifest, object) === "true" ? "server-side" : "client-side";
}

/** Argo CD reads `Force=true` from an object's annotation only, and not from its Application's sync options. */
export function isForced(object: JsonObject): boolean {
  return annotationItems(object, "argocd.argoproj.io/sync-options").includes("Force=true");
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
    request: { kubeVersion: app.cluster.kubeVersion, method: applyMethodOf(app, resource.object), crd },
  };
}

/** The CRD of a custom resource: the Application's own, else any that is rendered for its cluster. */
export async function crdFor(app: App, resource: Resource): Promise<{ app: App; resource: Resource } | undefined> {
  const own = await ownDefinition(app, resource);
  return own ? { app, resource: own } : app.instance.crd(app.cluster.id, resource.group, resource.kind);
}

/**
 * The objects of an Application to check. Finding a CRD elsewhere can take renders, so a custom resource that the change
 * leaves alone is left out: it is rechecked from its CRD's side, if that changes.
 */
export async function submissionsOf(app: App, context: RuleContext): Promise<Submission[]> {
  const submissions = (await appliedResources(app)).map(async (resource) => {
    const needsSearch = isCustom(resource) && !(await ownDefinition(app, resource));
    if (needsSearch && (await isUntouched(app, resource, context))) return [];
    const submission = await submissionOf(app, resource);
    if (!hasUnusualNodePort(resource) || !(await hasOwnNodePortRange(app, context))) return [submission];
    return [{ ...submission, request: { ...submission.request, hasOwnNodePortRange: true } }];
  });
  return (await Promise.all(submissions)).flat();
}

/** The same object on the change's other side, if it is on the same cluster there. */
export async function counterpartOf(
  app: App,
  resource: Resource,
  { change }: Pick<RuleContext, "change">,
): Promise<{ app: App; resource: Resource } | undefined> {
  const pair = pairOf(app, change);
  const other = pair?.head === app ? pair.base : pair?.head;
  const resources = other?.cluster.id === app.cluster.id ? await resourcesOf(other) : undefined;
  const found = resources && byId(resources).get(resource.id);
  return other && found && { app: other, resource: found };
}

export async function isUntouched(
  app: App,
  resource: Resource,
  context: Pick<RuleContext, "change">,
): Promise<boolean> {
  const other = await counterpartOf(app, resource, context);
  if (!other || !isEqual(other.resource.object, resource.object)) return false;
  return applyMethodOf(other.app, resource.object) === applyMethodOf(app, resource.object);
}

export async function ownDefinition(app: App, resource: Resource): Promise<Resource | undefined> {
  return (await entriesOf(app, CRDS_BY_KIND)).get(kindKey(resource))?.[0];
}
