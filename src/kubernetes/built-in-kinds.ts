import { groupBy, once } from "../support/memo.ts";

// Mirrors Kubernetes v1.34: pkg/controlplane/instance.go.

/** One version of a kind that a default API server stores, now or in the past. Releases are minor numbers: 34 is 1.34. */
export interface BuiltInKind {
  readonly apiVersion: string;
  readonly group: string;
  readonly kind: string;
  readonly clusterScoped: boolean;
  readonly since: number;
  /** The first release that no longer serves it. */
  readonly removedIn: number;
}

type Row = readonly [apiVersion: string, namespaced: string, clusterScoped: string, since?: number, removedIn?: number];

const WEBHOOKS = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";
const FLOW_CONTROL = "FlowSchema PriorityLevelConfiguration";
const CORE =
  "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount";

// Of a kind's versions, the one to prefer stands first.
const ROWS: readonly Row[] = [
  ["v1", CORE, "Namespace Node PersistentVolume"],
  ["admissionregistration.k8s.io/v1", "", WEBHOOKS, 16],
  ["admissionregistration.k8s.io/v1", "", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", 30],
  ["admissionregistration.k8s.io/v1", "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding", 36],
  ["apiextensions.k8s.io/v1", "", "CustomResourceDefinition", 16],
  ["apiregistration.k8s.io/v1", "", "APIService"],
  ["apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""],
  ["autoscaling/v2", "HorizontalPodAutoscaler", "", 23],
  ["autoscaling/v1", "HorizontalPodAutoscaler", ""],
  ["batch/v1", "Job", ""],
  ["batch/v1", "CronJob", "", 21],
  ["certificates.k8s.io/v1", "", "CertificateSigningRequest", 19],
  ["certificates.k8s.io/v1", "PodCertificateRequest", "ClusterTrustBundle", 37],
  ["coordination.k8s.io/v1", "Lease", "", 14],
  ["discovery.k8s.io/v1", "EndpointSlice", "", 21],
  ["events.k8s.io/v1", "Event", "", 19],
  ["flowcontrol.apiserver.k8s.io/v1", "", FLOW_CONTROL, 29],
  ["networking.k8s.io/v1", "NetworkPolicy", ""],
  ["networking.k8s.io/v1", "Ingress", "IngressClass", 19],
  ["networking.k8s.io/v1", "", "IPAddress ServiceCIDR", 33],
  ["node.k8s.io/v1", "", "RuntimeClass", 20],
  ["policy/v1", "PodDisruptionBudget", "", 21],
  ["rbac.authorization.k8s.io/v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"],
  ["resource.k8s.io/v1", "ResourceClaim ResourceClaimTemplate", "DeviceClass ResourceSlice", 34],
  ["resource.k8s.io/v1", "", "DeviceTaintRule", 37],
  ["scheduling.k8s.io/v1", "", "PriorityClass", 14],
  ["storage.k8s.io/v1", "", "CSIDriver CSINode StorageClass VolumeAttachment"],
  ["storage.k8s.io/v1", "CSIStorageCapacity", "", 24],
  ["storage.k8s.io/v1", "", "VolumeAttributesClass", 34],
  ["storagemigration.k8s.io/v1", "", "StorageVersionMigration", 37],

  ["admissionregistration.k8s.io/v1beta1", "", WEBHOOKS, 0, 22],
  ["apiextensions.k8s.io/v1beta1", "", "CustomResourceDefinition", 0, 22],
  ["apiregistration.k8s.io/v1beta1", "", "APIService", 0, 22],
  ["apps/v1beta2", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", "", 0, 16],
  ["apps/v1beta1", "ControllerRevision Deployment StatefulSet", "", 0, 16],
  ["autoscaling/v2beta2", "HorizontalPodAutoscaler", "", 12, 26],
  ["autoscaling/v2beta1", "HorizontalPodAutoscaler", "", 0, 25],
  ["batch/v1beta1", "CronJob", "", 0, 25],
  ["certificates.k8s.io/v1beta1", "", "CertificateSigningRequest", 0, 22],
  ["coordination.k8s.io/v1beta1", "Lease", "", 12, 22],
  ["discovery.k8s.io/v1beta1", "EndpointSlice", "", 17, 25],
  ["events.k8s.io/v1beta1", "Event", "", 0, 25],
  ["extensions/v1beta1", "DaemonSet Deployment NetworkPolicy ReplicaSet", "PodSecurityPolicy", 0, 16],
  ["extensions/v1beta1", "Ingress", "", 0, 22],
  ["flowcontrol.apiserver.k8s.io/v1beta3", "", FLOW_CONTROL, 26, 32],
  ["flowcontrol.apiserver.k8s.io/v1beta2", "", FLOW_CONTROL, 23, 29],
  ["flowcontrol.apiserver.k8s.io/v1beta1", "", FLOW_CONTROL, 20, 26],
  ["networking.k8s.io/v1beta1", "Ingress", "IngressClass", 14, 22],
  ["node.k8s.io/v1beta1", "", "RuntimeClass", 14, 25],
  ["policy/v1beta1", "PodDisruptionBudget", "PodSecurityPolicy", 0, 25],
  ["rbac.authorization.k8s.io/v1beta1", "Role RoleBinding", "ClusterRole ClusterRoleBinding", 0, 22],
  ["scheduling.k8s.io/v1beta1", "", "PriorityClass", 0, 22],
  ["storage.k8s.io/v1beta1", "", "CSIDriver CSINode StorageClass VolumeAttachment", 0, 22],
  ["storage.k8s.io/v1beta1", "CSIStorageCapacity", "", 21, 27],
];

export const builtInKinds: () => readonly BuiltInKind[] = once(() =>
  ROWS.flatMap(([apiVersion, namespaced, clusterScoped, since = 0, removedIn = Infinity]) => {
    const group = apiVersion.includes("/") ? apiVersion.slice(0, apiVersion.indexOf("/")) : "";
    const kindsIn = (names: string, scope: boolean): BuiltInKind[] =>
      (names ? names.split(" ") : []).map((kind) => ({
        apiVersion,
        group,
        kind,
        clusterScoped: scope,
        since,
        removedIn,
      }));
    return [...kindsIn(namespaced, false), ...kindsIn(clusterScoped, true)];
  }),
);

const byKind = once(() => groupBy(builtInKinds(), ({ kind }) => kind));
const groups = once(() => new Set(builtInKinds().map(({ group }) => group)));

/** Every version of the kinds of this name, in whatever group. */
export function builtInKindsNamed(kind: string): readonly BuiltInKind[] {
  return byKind().get(kind) ?? [];
}

/** The API server answers for these groups itself, so no CRD adds a kind to them. */
export function isBuiltInGroup(group: string): boolean {
  return groups().has(group);
}

export function isServedIn({ since, removedIn }: BuiltInKind, release: number): boolean {
  return since <= release && release < removedIn;
}

/** The minor number of a version such as "1.34" or "v1.31.4-eks-2d98532". */
export function kubeMinorOf(kubeVersion: string): number {
  return Number(/\d+\.(\d+)/.exec(kubeVersion)?.[1] ?? 0);
}
