import { listForbidding, permitsDestination } from "../../argocd/permissions.ts";
import { type Membership, membershipOf, resolvedDestinationOf } from "../../argocd/project-membership.ts";
import { isBuiltInClusterScoped } from "../../kubernetes/identity.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { resourcesOf } from "../../queries/change.ts";
import { type FieldPath, stringAt } from "../../support/json.ts";
import { refusedNamespaceCreation } from "../project/create-namespace.ts";
import type { Observation, Rule } from "../rule.ts";

/** Hooks of these phases are no part of a sync. */
const OUTSIDE_SYNC = new Set(["Skip", "PreDelete", "PostDelete"]);

interface Breach {
  readonly reason: string;
  readonly path: FieldPath;
}

/** The project does not permit the kind or the namespace of a rendered object, which fails the whole sync. */
export const rule: Rule = {
  async inspect(app, context) {
    const membership = membershipOf(app);
    const resources = membership && (await resourcesOf(app));
    if (!membership || !resources) return [];
    const observations = await refusedNamespaceCreation(app, { membership, resources, context });
    for (const resource of resources) {
      if (resource.hooks.length > 0 && resource.hooks.every((phase) => OUTSIDE_SYNC.has(phase))) continue;
      observations.push(...(await inspectResource(resource, app, membership)));
    }
    return observations;
  },
};

async function inspectResource(resource: Resource, app: App, membership: Membership): Promise<Observation[]> {
  const ifClusterScoped = kindBreach({ ...resource, isClusterScoped: true }, app, membership);
  const ifNamespaced =
    kindBreach({ ...resource, isClusterScoped: false }, app, membership) ?? namespaceBreach(resource, app, membership);
  if (!ifClusterScoped && !ifNamespaced) return [];

  const known = await scopeOf(resource, app);
  // Without its CRD, only a kind's name hints at its scope.
  const isClusterScoped = known ?? resource.kind.startsWith("Cluster");
  const breach = isClusterScoped ? ifClusterScoped : ifNamespaced;
  if (!breach) return [];
  const isCertain = known !== undefined || (ifClusterScoped !== undefined && ifNamespaced !== undefined);
  const doubt = isCertain
    ? ""
    : ` Its CRD is not in git, so this assumes that the kind is ${isClusterScoped ? "cluster-scoped" : "namespaced"}.`;
  return [
    {
      rule: "project-resource",
      severity: isCertain ? membership.severity : "warning",
      message: `The project "${membership.name}" does not permit ${resource.kind}/${resource.name}, so the whole sync will fail. ${breach.reason}${doubt}${membership.caveat}`,
      identity: `${membership.name} ${resource.id}`,
      owner: app,
      subject: { app, resource, path: breach.path },
    },
  ];
}

function kindBreach(
  object: Resource & { isClusterScoped: boolean },
  app: App,
  { project }: Membership,
): Breach | undefined {
  const list = listForbidding(project, object, app.instance.settings);
  if (!list) return undefined;
  const entry = `{ group: "${object.group}", kind: ${object.kind} }`;
  const reason = list.endsWith("Whitelist")
    ? `Add ${entry} to its ${list}.`
    : `Its ${list}, or a global project's, denies ${entry}.`;
  return { reason, path: ["kind"] };
}

/** The destination's own namespace is for project-destination to report. */
function namespaceBreach({ namespace }: Resource, app: App, { project }: Membership): Breach | undefined {
  const place = resolvedDestinationOf(app);
  if (!namespace || namespace === place.namespace || permitsDestination(project, { ...place, namespace }))
    return undefined;
  const reason = `Its namespace, ${namespace}, is not among the project's destinations. Move the object, or add the namespace.`;
  return { reason, path: ["metadata", "namespace"] };
}

/** Whether the kind is cluster-scoped; undefined if that is not known. */
async function scopeOf({ group, kind }: Resource, app: App): Promise<boolean | undefined> {
  if (group === "argoproj.io") return kind.startsWith("Cluster");
  const builtIn = isBuiltInClusterScoped(group, kind);
  if (builtIn !== undefined) return builtIn;
  const crd = await app.instance.crd(app.cluster.id, group, kind);
  return crd && stringAt(crd.resource.object, "spec", "scope") === "Cluster";
}
