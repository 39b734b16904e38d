import { clusterFromSecret, IN_CLUSTER } from "../argocd/clusters.ts";
import { repositoryFromSecret } from "../argocd/repositories.ts";
import { DEFAULT_ARGOCD_VERSION } from "../argocd/version.ts";
import type { ClusterConfig } from "../config/schema.ts";
import type { Cluster, RepositoryEntry, Settings } from "../model/argocd.ts";
import type { Inferred } from "../model/fleet.ts";
import { type JsonObject, stringAt } from "../support/json.ts";
import { type Installation, installationIn } from "./installation.ts";
import type { InstanceSpec } from "./spec.ts";

/**
 * An Argo CD's settings, clusters and repositories. They are both rendered by Applications and needed to render them.
 */
export interface ControlPlaneState {
  readonly settings: Settings;
  readonly clusters: readonly Cluster[];
  readonly repositories: readonly RepositoryEntry[];
  /** See `Instance`. */
  readonly hasWholeSettings?: boolean;
  readonly inferred?: Inferred;
  /** By cluster id, the API versions that parents ask for and that the cluster serves. */
  readonly parentApis?: Readonly<Record<string, readonly string[]>>;
}

/** What the control plane's state is read from. Later entries win. */
export interface ControlPlaneInputs {
  /** Applied to the control plane's cluster, each with the namespace that it lands in. */
  readonly objects: readonly { readonly object: JsonObject; readonly namespace: string }[];
  /** Read from the sources of Applications that could not be rendered. */
  readonly installations: readonly Installation[];
}

/** Joins what git holds with the config, which wins. */
export function controlPlaneOf(
  spec: InstanceSpec,
  evidence: ControlPlaneInputs = { objects: [], installations: [] },
): ControlPlaneState {
  const own = evidence.objects.filter(({ namespace }) => namespace === spec.namespace).map(({ object }) => object);
  const installations = [...evidence.installations, ...own.flatMap((object) => installationIn(object) ?? [])];
  const merged = (pick: (installation: Installation) => object | undefined, configured = {}): Record<string, string> =>
    Object.fromEntries(
      [...installations.map(pick), configured]
        .flatMap((values) => Object.entries(values ?? {}))
        .map(([key, value]) => [key, String(value)]),
    );
  const version = spec.argocdVersion ?? installations.findLast((each) => each.version)?.version;
  const secrets = [
    ...new Map(
      own.filter(({ kind }) => kind === "Secret").map((secret) => [stringAt(secret, "metadata", "name"), secret]),
    ).values(),
  ];
  return {
    settings: {
      version: /\d+\.\d+/.exec(version ?? "")?.[0] ?? DEFAULT_ARGOCD_VERSION,
      namespace: spec.namespace,
      values: merged(({ values }) => values, spec.settings),
      parameters: merged(({ parameters }) => parameters, spec.parameters),
    },
    hasWholeSettings: own.some((object) => installationIn(object)?.values !== undefined),
    clusters: joinClusters(
      secrets.flatMap((secret) => clusterFromSecret(secret) ?? []),
      spec.clusters ?? [],
    ),
    repositories: secrets.flatMap((secret) => repositoryFromSecret(secret) ?? []),
  };
}

/** A configured cluster that has a Secret too adds to it: its Kubernetes version, say. */
function joinClusters(fromGit: readonly Cluster[], configured: readonly ClusterConfig[]): Cluster[] {
  const byName = new Map(fromGit.map((cluster) => [cluster.name, cluster]));
  const names = new Set(configured.map(({ name }) => name));
  const joined = configured.map((given): Cluster => {
    const known = byName.get(given.name);
    return {
      ...known,
      ...given,
      server: given.server ?? known?.server ?? (given.name === IN_CLUSTER.name ? IN_CLUSTER.server : ""),
      labels: { ...known?.labels, ...given.labels },
      annotations: { ...known?.annotations, ...given.annotations },
    };
  });
  return [...fromGit.filter(({ name }) => !names.has(name)), ...joined];
}
