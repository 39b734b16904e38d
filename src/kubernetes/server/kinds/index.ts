import { dnsLabel, dnsSubdomain, pathSegment, type Syntax } from "../../names.ts";
import { all, type Check, fields, notNegative, positive } from "../checks.ts";
import { horizontalPodAutoscaler } from "./autoscaling.ts";
import { customResourceDefinition } from "./crd.ts";
import { configMap, secret } from "./data.ts";
import { admissionPolicy, admissionPolicyBinding, apiService, webhookConfiguration } from "./extensions.ts";
import { cronJob, job } from "./jobs.ts";
import { domainFinalizers, metadata } from "./metadata.ts";
import { ingress, ingressClass, networkPolicy, serviceName } from "./networking.ts";
import { pod, podTemplate } from "./pod.ts";
import { limitRange, namespace, podDisruptionBudget, priorityClass, resourceQuota, runtimeClass } from "./policy.ts";
import { clusterRole, clusterRoleBinding, role, roleBinding } from "./rbac.ts";
import { endpoints, endpointSlice, service } from "./service.ts";
import { csiDriver, persistentVolume, persistentVolumeClaim, storageClass, volumeAttributesClass } from "./storage.ts";
import { daemonSet, deployment, replicaSet, replicationController, statefulSet } from "./workloads.ts";

/** A kind whose finalizers need a domain, as those of most built-in kinds do. */
function kind(check: Check, name: Syntax = dnsSubdomain): Check {
  return all(laxKind(check, name), fields({ metadata: fields({ finalizers: domainFinalizers }) }));
}

function laxKind(check: Check, name: Syntax = dnsSubdomain): Check {
  return fields({ metadata: metadata(name) }, check);
}

const BY_KIND = new Map<string, Check>(
  Object.entries({
    APIService: laxKind(apiService, pathSegment),
    ClusterRole: kind(clusterRole, pathSegment),
    ClusterRoleBinding: kind(clusterRoleBinding, pathSegment),
    ConfigMap: kind(configMap),
    CronJob: kind(cronJob),
    CSIDriver: laxKind(csiDriver),
    CustomResourceDefinition: laxKind(customResourceDefinition),
    DaemonSet: kind(daemonSet),
    Deployment: kind(deployment),
    Endpoints: kind(endpoints),
    EndpointSlice: kind(endpointSlice),
    HorizontalPodAutoscaler: kind(horizontalPodAutoscaler),
    Ingress: kind(ingress),
    IngressClass: kind(ingressClass),
    Job: kind(job),
    Lease: kind(fields({ spec: fields({ leaseDurationSeconds: positive, leaseTransitions: notNegative }) })),
    LimitRange: kind(limitRange),
    MutatingWebhookConfiguration: laxKind(webhookConfiguration),
    Namespace: kind(namespace, dnsLabel),
    NetworkPolicy: kind(networkPolicy),
    PersistentVolume: kind(persistentVolume),
    PersistentVolumeClaim: kind(persistentVolumeClaim),
    Pod: kind(pod),
    PodDisruptionBudget: laxKind(podDisruptionBudget, pathSegment),
    PodTemplate: kind(fields({ template: podTemplate })),
    PriorityClass: kind(priorityClass),
    ReplicaSet: kind(replicaSet),
    ReplicationController: kind(replicationController),
    ResourceQuota: kind(resourceQuota),
    Role: kind(role, pathSegment),
    RoleBinding: kind(roleBinding, pathSegment),
    RuntimeClass: laxKind(runtimeClass),
    Secret: kind(secret),
    Service: kind(all(fields({ metadata: fields({ name: serviceName }) }), service), pathSegment),
    ServiceAccount: kind(all()),
    StatefulSet: kind(statefulSet, dnsLabel),
    StorageClass: kind(storageClass),
    ValidatingAdmissionPolicy: laxKind(admissionPolicy),
    ValidatingAdmissionPolicyBinding: laxKind(admissionPolicyBinding),
    ValidatingWebhookConfiguration: laxKind(webhookConfiguration),
    VolumeAttributesClass: kind(volumeAttributesClass),
  }),
);

const ANY_KIND = laxKind(all(), pathSegment);

/** The validation of a built-in kind beyond its schema. A kind that is not listed has only its metadata checked. */
export function checkFor(kindName: string): Check {
  return BY_KIND.get(kindName) ?? ANY_KIND;
}
