import { type ClusterProblem, findCluster } from "../../argocd/clusters.ts";
import { permitsDestination } from "../../argocd/permissions.ts";
import { mayBelongElsewhere, membershipOf, resolvedDestinationOf } from "../../argocd/project-membership.ts";
import type { Destination } from "../../model/argocd.ts";
import type { App, Instance } from "../../model/fleet.ts";
import type { Severity } from "../../model/rules.ts";
import { valueAt } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { hasPlaceholder } from "../project/placeholder.ts";
import { instanceAtBase, type Observation, type Rule, type RuleContext } from "../rule.ts";

const unlistedByInstance = new WeakMap<Instance, Set<string>>();

/** Argo CD cannot find an Application's cluster, or its project does not permit the destination. */
export const rule: Rule = {
  inspect(app, context) {
    const { destination } = app.manifest.spec;
    if (Object.values(destination).some((value) => hasPlaceholder(value))) return [];
    const problem = mayBelongElsewhere(app) ? undefined : problemIn(app.instance, destination);
    if (problem && !problem.unlisted) {
      const message = `Argo CD will not sync this Application: ${problem.problem}. Give its destination the name or the server of one cluster.`;
      return [observe(app, { severity: "error", message, identity: "cluster", field: undefined })];
    }
    return [...(problem ? unknownCluster(app, context) : []), ...refusedDestination(app)];
  },
};

/** Clusters are often registered outside git, so an unlisted one is reported only where the list has proved complete. */
function unknownCluster(app: App, context: RuleContext): Observation[] {
  const { destination } = app.manifest.spec;
  const cluster = clusterIn(destination);
  const found = { identity: `cluster ${cluster}`, field: clusterField(destination) };
  const base = instanceAtBase(context);
  if (base && !problemIn(base, destination)) {
    const message = `The cluster ${cluster} is removed or renamed, and Argo CD will not sync an Application whose cluster it cannot find. Keep the cluster, or change the destination with it.`;
    return [observe(app, { severity: "error", message, ...found })];
  }
  const unlisted = unlistedClusters(base ?? app.instance);
  // What the base already deploys to exists, listed or not.
  const isComplete = app.instance.clusters.length > 0 && unlisted.size <= (base ? 0 : 1);
  if (!isComplete) return [];
  const message = `The cluster ${cluster} is not among those in git or the config. Unless it is registered elsewhere, Argo CD will not sync this Application. Correct the destination, or add the cluster.`;
  return [observe(app, { severity: "warning", message, ...found })];
}

function refusedDestination(app: App): Observation[] {
  const membership = membershipOf(app);
  if (!membership) return [];
  const { name, project, severity, caveat } = membership;
  const { destination } = app.manifest.spec;
  const place = resolvedDestinationOf(app);
  const cluster = clusterIn(destination);
  const identity = `${name} ${app.cluster.id} ${place.namespace}`;
  if (!permitsDestination(project, place)) {
    const namespace = place.namespace ? `the namespace ${place.namespace}` : "a destination with no namespace";
    const message = `The project "${name}" does not permit ${namespace} on ${cluster}, so Argo CD will not sync this Application. Change the destination, or add it to the project's destinations.${caveat}`;
    const isNamespaceAtFault = place.namespace && permitsDestination(project, { ...place, namespace: undefined });
    return [
      observe(app, {
        severity,
        message,
        identity,
        field: isNamespaceAtFault ? "namespace" : clusterField(destination),
      }),
    ];
  }
  const { known } = app.cluster;
  if (valueAt(project, "spec", "permitOnlyProjectScopedClusters") !== true || !known) return [];
  const scoped = app.instance.clusters.filter((candidate) => candidate.project === name);
  if (scoped.some((candidate) => candidate.name === known.name || candidate.server === known.server)) return [];
  const message = `The project "${name}" has permitOnlyProjectScopedClusters, and ${cluster} is not scoped to it, so Argo CD will not sync this Application. Set the cluster's project.`;
  return [observe(app, { severity: "error", message, identity, field: clusterField(destination) })];
}

function unlistedClusters(instance: Instance): Set<string> {
  return memoize(unlistedByInstance, instance, () => {
    const destinations = instance.applications
      .filter((app) => !mayBelongElsewhere(app))
      .map((app) => app.manifest.spec.destination);
    return new Set(destinations.filter((destination) => problemIn(instance, destination)?.unlisted).map(clusterIn));
  });
}

function problemIn({ clusters, settings }: Instance, destination: Destination): ClusterProblem | undefined {
  const found = findCluster(destination, clusters, settings);
  return "problem" in found ? found : undefined;
}

function clusterField(destination: Destination): "name" | "server" {
  return destination.name ? "name" : "server";
}

function clusterIn(destination: Destination): string {
  return destination[clusterField(destination)] ?? "";
}

function observe(
  app: App,
  found: { severity: Severity; message: string; identity: string; field: keyof Destination | undefined },
): Observation {
  const { field, ...rest } = found;
  const path = ["spec", "destination", ...(field ? [field] : [])];
  return { rule: "project-destination", ...rest, owner: app, subject: { definition: app.definition, path } };
}
