import { argoKindOf } from "../argocd/application.ts";
import { toResources } from "../argocd/resources.ts";
import { groupVersionOf, isBuiltInClusterScoped } from "../kubernetes/identity.ts";
import type { App, Outcome } from "../model/fleet.ts";
import type { RenderedObject } from "../model/rendering.ts";
import { asFault, RefusedError } from "../support/errors.ts";
import { type FieldPath, stringAt } from "../support/json.ts";
import { type ClusterCrds, defines, isForCluster } from "./crds.ts";
import { checkPrefilters } from "./prefilter-check.ts";

/** Renders an Application, and does to the objects what Argo CD does before it applies them. */
export async function outcomeOf(app: App, clusterCrds: ClusterCrds): Promise<Outcome> {
  try {
    const rendered = await app.preparation.render();
    await checkPrefilters(app, rendered);
    const custom = await clusterScopedCustomKinds(rendered, clusterCrds);
    return { status: "rendered", ...toAppResources(rendered, app, custom) };
  } catch (error) {
    const fault = asFault(error);
    return { status: fault instanceof RefusedError ? "failed" : "skipped", fault };
  }
}

/** The objects as Argo CD would apply them. `clusterScoped` lists the cluster-scoped custom kinds, as `group/kind`. */
export function toAppResources(
  rendered: readonly RenderedObject[],
  app: App,
  clusterScoped: ReadonlySet<string> = new Set(),
): ReturnType<typeof toResources> {
  return toResources(rendered, {
    application: app.manifest,
    settings: app.instance.settings,
    cluster: { server: app.cluster.id },
    isClusterScoped: (group, kind) => isBuiltInClusterScoped(group, kind) ?? clusterScoped.has(`${group}/${kind}`),
  });
}

/** The fields that differ from one render to the next, by resource id. */
export async function volatileOf(app: App): Promise<Map<string, readonly FieldPath[]>> {
  const outcome = await app.outcome();
  if (outcome.status !== "rendered") return new Map();
  const byObject = await app.preparation.volatile();
  return new Map(
    outcome.resources.flatMap(({ id, object }) =>
      byObject.has(object) ? [[id, byObject.get(object)?.paths ?? []]] : [],
    ),
  );
}

async function clusterScopedCustomKinds(
  rendered: readonly RenderedObject[],
  clusterCrds: ClusterCrds,
): Promise<Set<string>> {
  const kinds = new Map<string, { group: string; kind: string }>();
  for (const { object } of rendered) {
    const [{ group }, kind] = [groupVersionOf(object), stringAt(object, "kind") ?? ""];
    const isCustom = group !== "" && isBuiltInClusterScoped(group, kind) === undefined && !argoKindOf(object);
    if (isCustom) kinds.set(`${group}/${kind}`, { group, kind });
  }
  const scoped = [...kinds].map(async ([id, { group, kind }]) => {
    const own = rendered.findLast(({ object }) => defines(object, group, kind));
    return (own ? isForCluster(own.object) : await clusterCrds.isClusterScoped(group, kind)) ? [id] : [];
  });
  return new Set((await Promise.all(scoped)).flat());
}
