import { podTemplateOf } from "../kubernetes/pod-spec.ts";
import { ONE, parseQuantity } from "../kubernetes/quantity.ts";
import type { RequestChange } from "../model/application-change.ts";
import type { Resource } from "../model/fleet.ts";
import { type Json, listAt, stringAt, valueAt } from "../support/json.ts";

/** Their pods end, or are mere templates. */
const NOT_RUNNING = new Set(["Job", "CronJob", "PodTemplate"]);

/** The totals of CPU, memory and storage that differ between two sets of objects. */
export function requestChanges(before: readonly Resource[], after: readonly Resource[]): RequestChange[] {
  return (["cpu", "memory", "storage"] as const)
    .map((resource) => ({ resource, before: totalOf(before, resource), after: totalOf(after, resource) }))
    .filter((change) => change.before !== change.after);
}

function totalOf(objects: readonly Resource[], resource: RequestChange["resource"]): number {
  const lasting = objects.filter(({ kind, hooks }) => hooks.length === 0 && !NOT_RUNNING.has(kind));
  const autoscalers = lasting.filter(({ kind }) => kind === "HorizontalPodAutoscaler");
  const amounts = lasting.flatMap((each) => {
    const { kind, object } = each;
    if (kind === "PersistentVolumeClaim") return [requestOf(object.spec, resource)];
    const pod = podTemplateOf(object)?.template.spec;
    if (!pod) return [];
    const sidecars = listAt(pod, "initContainers").filter((item) => stringAt(item, "restartPolicy") === "Always");
    const claims = listAt(object, "spec", "volumeClaimTemplates").map((claim) => valueAt(claim, "spec"));
    const replicas = replicasOf(each, autoscalers);
    return [...listAt(pod, "containers"), ...sidecars, ...claims].map((item) => requestOf(item, resource) * replicas);
  });
  return Number(amounts.reduce((sum, amount) => sum + amount, 0n)) / Number(ONE);
}

/** Kubernetes takes a limit for the request where there is none. */
function requestOf(holder: Json | undefined, resource: string): bigint {
  const amountOf = (field: string): Json | undefined => valueAt(holder, "resources", field, resource);
  return parseQuantity(amountOf("requests") ?? amountOf("limits")) ?? 0n;
}

/** An autoscaled workload counts at its minimum, and a DaemonSet as one pod. */
function replicasOf({ kind, namespace, name, object }: Resource, autoscalers: readonly Resource[]): bigint {
  const autoscaler = autoscalers.find((each) => {
    const target = valueAt(each.object, "spec", "scaleTargetRef");
    return each.namespace === namespace && stringAt(target, "kind") === kind && stringAt(target, "name") === name;
  });
  const count = autoscaler ? valueAt(autoscaler.object, "spec", "minReplicas") : valueAt(object, "spec", "replicas");
  return Number.isSafeInteger(count) ? BigInt(count as number) : 1n;
}
