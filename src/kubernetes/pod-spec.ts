import { fieldsAt, type FoundField } from "../support/fields.ts";
import { type FieldPath, isObject, type JsonObject, stringAt, valueAt } from "../support/json.ts";
import { groupVersionOf } from "./identity.ts";

const IN_SPEC = ["spec", "template"];
const TEMPLATE_PATHS = new Map<string, FieldPath>([
  ["/Pod", []],
  ["/PodTemplate", ["template"]],
  ["/ReplicationController", IN_SPEC],
  ["apps/DaemonSet", IN_SPEC],
  ["apps/Deployment", IN_SPEC],
  ["apps/ReplicaSet", IN_SPEC],
  ["apps/StatefulSet", IN_SPEC],
  ["batch/Job", IN_SPEC],
  ["batch/CronJob", ["spec", "jobTemplate", ...IN_SPEC]],
  ["argoproj.io/Rollout", IN_SPEC],
  ["apps.openshift.io/DeploymentConfig", IN_SPEC],
]);

/** The `metadata` and `spec` of the pods that an object runs, and where they stand. A Pod is its own template. */
export function podTemplateOf(object: JsonObject): { path: FieldPath; template: JsonObject } | undefined {
  const path = TEMPLATE_PATHS.get(`${groupVersionOf(object).group}/${stringAt(object, "kind")}`);
  const template = path && valueAt(object, ...path);
  return path && isObject(template) ? { path, template } : undefined;
}

/** The containers and init containers of the pods that an object runs. */
export function containersOf(object: JsonObject): FoundField[] {
  const pod = podTemplateOf(object);
  if (!pod) return [];
  return ["containers", "initContainers"].flatMap((list) => fieldsAt(object, `spec.${list}.*`, pod.path));
}
