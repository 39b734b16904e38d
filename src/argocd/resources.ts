import { groupVersionOf } from "../kubernetes/identity.ts";
import type { Application, Settings } from "../model/argocd.ts";
import type { Resource } from "../model/fleet.ts";
import type { RenderedObject } from "../model/rendering.ts";
import { stringAt } from "../support/json.ts";
import { exclusionsFor } from "./exclusions.ts";
import { hookPhases } from "./hooks.ts";
import { assertTrackable, trackingMethod } from "./tracking.ts";

// Mirrors Argo CD v3.5.1: controller/state.go.

export interface ApplicationContext {
  readonly application: Application;
  readonly settings: Settings;
  readonly cluster: { readonly server: string };
  /** False for a kind whose scope is unknown, which Argo CD takes to be namespaced. */
  isClusterScoped(group: string, kind: string): boolean;
}

/** What Argo CD makes of rendered objects before it applies them. Throws a RefusedError where it would give up. */
export function toResources(
  rendered: readonly RenderedObject[],
  context: ApplicationContext,
): { resources: Resource[]; overridden: Resource[] } {
  const method = trackingMethod(context.settings);
  const isExcluded = exclusionsFor(context.settings, context.cluster.server);
  const byId = new Map<string, Resource>();
  const generatedCounts = new Map<string, number>();
  const overridden: Resource[] = [];
  for (const item of rendered) {
    let resource = identify(item, context);
    assertTrackable(resource, method);
    if (isExcluded(resource.group, resource.kind)) continue;
    if (resource.name && !stringAt(item.object, "metadata", "name")) {
      // Objects with a generateName never collide.
      const count = (generatedCounts.get(resource.id) ?? 0) + 1;
      generatedCounts.set(resource.id, count);
      resource = { ...resource, id: `${resource.id}#${count}` };
    }
    const earlier = byId.get(resource.id);
    if (earlier) overridden.push(earlier);
    byId.set(resource.id, resource);
  }
  return { resources: [...byId.values()], overridden };
}

function identify(item: RenderedObject, context: ApplicationContext): Resource {
  const { object } = item;
  const { group, version } = groupVersionOf(object);
  const kind = stringAt(object, "kind") ?? "";
  const name = stringAt(object, "metadata", "name") || (stringAt(object, "metadata", "generateName") ?? "");
  const namespace = context.isClusterScoped(group, kind)
    ? ""
    : stringAt(object, "metadata", "namespace") || (context.application.spec.destination.namespace ?? "");
  const id = `${group}/${kind}/${namespace}/${name}`;
  return { id, ...item, group, version, kind, namespace, name, hooks: hookPhases(object, context.settings) };
}
