import { isCrd } from "../../kubernetes/identity.ts";
import type { ObjectChange } from "../../model/application-change.ts";
import { isApplication, isApplicationSet } from "./targets.ts";

/** What a reviewer reads first comes first, and is cut last. */
const RISKS = ["traffic", "workload", "configuration", "other", "new", "monitoring", "access", "crd", "spec"] as const;

const TRAFFIC = /^(?:Service|Ingress|Gateway|\w*Route|VirtualService|NetworkPolicy)$/;
const WORKLOADS = /^(?:Deployment|StatefulSet|DaemonSet|Rollout|DeploymentConfig|CronJob|PersistentVolumeClaim)$/;

export function riskOf(object: ObjectChange): (typeof RISKS)[number] {
  const { group, kind, change, effects, versions } = object;
  if (isApplication(object) || isApplicationSet(object)) return "spec";
  if (isCrd(object)) return "crd";
  if (group === "rbac.authorization.k8s.io" || kind === "ServiceAccount") return "access";
  if (/^(?:PrometheusRule|ServiceMonitor|PodMonitor)$/.test(kind)) return "monitoring";
  if (change === "added") return "new";
  if (TRAFFIC.test(kind) || effects.some(({ type }) => type === "zero-replicas")) return "traffic";
  // An operator's resource that names an image is a workload too.
  if (WORKLOADS.test(kind) || (kind !== "Job" && versions.some(({ type }) => type === "image"))) return "workload";
  return kind === "ConfigMap" || kind === "Secret" ? "configuration" : "other";
}

export function riskRank(object: ObjectChange): number {
  return RISKS.indexOf(riskOf(object));
}

/** Workloads, the way to them, and their configuration. */
export function isRunning(object: ObjectChange): boolean {
  return riskRank(object) <= RISKS.indexOf("configuration");
}
