import type { Cluster, Destination, Settings } from "../model/argocd.ts";
import { type JsonObject, stringsAt } from "../support/json.ts";
import { groupBy, memoize } from "../support/memo.ts";
import { isArgoSecret, secretValue } from "./secrets.ts";

// Mirrors Argo CD v3.5.1: util/db/cluster.go, util/argo/argo.go.

/** The cluster that Argo CD runs in, which needs no Secret. */
export const IN_CLUSTER: Cluster = {
  name: "in-cluster",
  server: "https://kubernetes.default.svc",
  labels: {},
  annotations: {},
};

export interface ClusterProblem {
  readonly problem: string;
  /** Set when a Secret that wetdiff has not seen would solve it. */
  readonly unlisted?: true;
}

interface Index {
  readonly byName: ReadonlyMap<string, readonly Cluster[]>;
  readonly byServer: ReadonlyMap<string, readonly Cluster[]>;
}

const indexes = new WeakMap<readonly Cluster[], Index>();

/** The cluster that a Secret declares, less its credentials. `server` is as written, as generators give it. */
export function clusterFromSecret(object: JsonObject): Cluster | undefined {
  if (!isArgoSecret(object, "cluster")) return undefined;
  const namespaces = secretValue(object, "namespaces").split(",");
  return {
    name: secretValue(object, "name"),
    server: secretValue(object, "server"),
    labels: stringsAt(object, "metadata", "labels"),
    annotations: stringsAt(object, "metadata", "annotations"),
    project: secretValue(object, "project") || undefined,
    namespaces: namespaces.map((namespace) => namespace.trim()).filter(Boolean),
  };
}

/** Looks up a destination as Argo CD does. The list is indexed once, so pass the same one, unchanged, each time. */
export function findCluster(
  destination: Destination,
  clusters: readonly Cluster[],
  settings: Settings,
): Cluster | ClusterProblem {
  const { name, server } = destination;
  if (name && server) {
    return { problem: `application destination can't have both name and server defined: ${name} ${server}` };
  }
  const index = memoize(indexes, clusters, () => ({
    byName: groupBy(clusters, (cluster) => cluster.name),
    byServer: groupBy(clusters, (cluster) => normalizeServer(cluster.server)),
  }));
  if (server) return findByServer(server, index, settings);
  if (!name) return { problem: "Destination server missing from app spec" };

  const [named, duplicate] = index.byName.get(name) ?? [];
  if (named && duplicate) return { problem: `there are several clusters with the same name: ${name}` };
  if (named) return named.server === IN_CLUSTER.server ? findByServer(named.server, index, settings) : named;
  if (name === IN_CLUSTER.name) return findByServer(IN_CLUSTER.server, index, settings);
  return { problem: `there are no clusters with this name: ${name}`, unlisted: true };
}

/** Argo CD ignores the slashes at the end of a cluster's URL. */
export function normalizeServer(server: string): string {
  let end = server.length;
  while (server[end - 1] === "/") end--;
  return server.slice(0, end);
}

function findByServer(server: string, index: Index, settings: Settings): Cluster | ClusterProblem {
  const url = normalizeServer(server);
  const isLocal = url === IN_CLUSTER.server;
  if (isLocal && settings.values["cluster.inClusterEnabled"] === "false") {
    return { problem: `cluster "${server}" is disabled by cluster.inClusterEnabled` };
  }
  const found = index.byServer.get(url)?.[0] ?? (isLocal ? IN_CLUSTER : undefined);
  return found ?? { problem: `cluster "${server}" not found`, unlisted: true };
}
