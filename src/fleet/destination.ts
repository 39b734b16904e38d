import { findCluster, IN_CLUSTER, normalizeServer } from "../argocd/clusters.ts";
import { defaultKubeVersion } from "../argocd/version.ts";
import type { Destination } from "../model/argocd.ts";
import type { Definition, DestinationCluster } from "../model/fleet.ts";
import { assumedClusterOf } from "../queries/assumed-cluster.ts";
import type { ControlPlaneState } from "./control-plane.ts";
import type { InstanceSpec } from "./spec.ts";

/** The cluster that a destination names: a known one, or the one that was assumed for the Application's `definition`. */
export function destinationClusterOf(
  destination: Destination,
  spec: InstanceSpec,
  { clusters, settings }: ControlPlaneState,
  definition?: Definition,
): DestinationCluster {
  const assumed = definition && assumedClusterOf(definition);
  const listed = findCluster(destination, clusters, settings);
  const found = assumed && "problem" in listed ? findCluster(destination, [assumed], settings) : listed;
  const known = "problem" in found ? undefined : found;
  const { name, server } = known ?? destination;
  return {
    id: server ? normalizeServer(server) : (name ?? ""),
    name: name || (server ?? ""),
    known,
    kubeVersion: known?.kubeVersion ?? spec.kubeVersion ?? defaultKubeVersion(settings.version),
  };
}

/** Whether this may be the cluster that Argo CD runs on. An unknown one may be it under another name. */
export function mayBeInCluster(target: DestinationCluster): boolean {
  return isInCluster(target) || !target.known;
}

export function isInCluster(target: DestinationCluster): boolean {
  return target.id === IN_CLUSTER.server;
}
