import { isSkipped } from "../argocd/hooks.ts";
import { listForbidding, permitsDestination } from "../argocd/permissions.ts";
import { membershipOf, resolvedDestinationOf } from "../argocd/project-membership.ts";
import { annotationItems } from "../argocd/sync-options.ts";
import { isTracked } from "../argocd/tracking.ts";
import { isBuiltInClusterScoped } from "../kubernetes/identity.ts";
import type { App, Resource } from "../model/fleet.ts";
import { byId, type RenderedPair } from "../queries/change.ts";
import { ignoredIn, objectEditsOf } from "./edits.ts";
import { prunesOnMerge } from "./fates/protection.ts";

// Whether a change starts a sync.
// Mirrors Argo CD v3.5.1: controller/state.go, controller/appcontroller.go.

/** Whether Argo CD compares a live object with this manifest, which keeps the object from being pruned. */
export function isCompared({ hooks, object }: Resource): boolean {
  return hooks.length === 0 || isSkipped(object);
}

/** Whether the change leaves the Application OutOfSync in a way that automated sync acts on. */
export async function triggersSync(sides: RenderedPair): Promise<boolean> {
  const { head, before, after } = sides;
  const [live, wanted] = [byId(before), byId(after)];
  const isNew = ({ id, hooks }: Resource): boolean => hooks.length === 0 && live.get(id)?.hooks.length !== 0;
  const needsPruning = (resource: Resource): boolean => {
    const target = wanted.get(resource.id);
    if (resource.hooks.length > 0 || !isTracked(resource) || (target && isCompared(target))) return false;
    return !annotationItems(resource.object, "argocd.argoproj.io/compare-options").includes("IgnoreExtraneous");
  };
  if (after.some(isNew) || (prunesOnMerge(head) && before.some(needsPruning))) return true;
  for (const edit of (await objectEditsOf(sides)).edited) {
    if (edit.after.hooks.length === 0 && (await ignoredIn(edit, head)).length < edit.paths.length) return true;
  }
  return false;
}

/** Whether the change makes Argo CD refuse the sync before it touches anything. The base is taken to sync. */
export function cannotSync({ base, head, before, after }: RenderedPair): boolean {
  const lacksNamespace = ({ group, kind, namespace }: Resource): boolean =>
    namespace === "" && isBuiltInClusterScoped(group, kind) === false;
  const isRefused = (app: App, resources: readonly Resource[]): boolean => {
    const permits = permissionsOf(app);
    return resources.some((item) => item.hooks.length === 0 && (lacksNamespace(item) || !permits(item)));
  };
  return isRefused(head, after) && !isRefused(base, before);
}

/** Whether the Application's project permits an object. What git does not tell gets the benefit of the doubt. */
export function permissionsOf(app: App): (resource: Resource) => boolean {
  const membership = membershipOf(app);
  if (membership?.severity !== "error") return () => true;
  const { project } = membership;
  return (resource) => {
    const { group, kind, namespace } = resource;
    const permitsAs = (isClusterScoped: boolean): boolean =>
      !listForbidding(project, { isClusterScoped, ...resource }, app.instance.settings) &&
      (isClusterScoped || permitsDestination(project, { ...resolvedDestinationOf(app), namespace }));
    const scope = isBuiltInClusterScoped(group, kind);
    return scope === undefined ? permitsAs(true) || permitsAs(false) : permitsAs(scope);
  };
}
