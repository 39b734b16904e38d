import { findCluster, IN_CLUSTER, normalizeServer } from "../argocd/clusters.ts";
import { defaultKubeVersion } from "../argocd/version.ts";
import type { Destination } from "../model/argocd.ts";
import type { Target } from "../model/fleet.ts";
import type { Knowledge } from "./knowledge.ts";
import type { InstanceSpec } from "./spec.ts";

/** The cluster that a destination names. */
export function targetOf(destination: Destination, spec: InstanceSpec, { clusters, settings }: Knowledge): Target {
  const found = findCluster(destination, clusters, settings);
  const known = "problem" in found ? undefined : found;
  const { name, server } = known ?? destination;
  return {
    id: server ? normalizeServer(server) : (name ?? ""),
    name: name || (server ?? ""),
    known,
    kubeVersion: known?.kubeVersion ?? spec.kubeVersion ?? defaultKubeVersion(settings.version),
  };
}

export function isHome(target: Target): boolean {
  return target.id === IN_CLUSTER.server;
}
