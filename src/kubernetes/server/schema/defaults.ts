import { type JsonObject, objectAt, stringAt } from "../../../support/json.ts";

// The server's defaults, as far as they bear on validation or on comparing two versions of an object.
// Mirrors Kubernetes v1.34: pkg/apis/core/v1/defaults.go, pkg/apis/apps/v1/defaults.go, pkg/apis/batch/v1/defaults.go.

const TCP = { protocol: "TCP" };
const FILE_MODE = { defaultMode: 0o644 };
const RBAC_GROUP = "rbac.authorization.k8s.io";

/** Values for fields that are missing or empty. */
const PLAIN = new Map<string, JsonObject>(
  Object.entries({
    "apps.v1.DeploymentSpec": { replicas: 1, progressDeadlineSeconds: 600 },
    "apps.v1.StatefulSetSpec": { podManagementPolicy: "OrderedReady", revisionHistoryLimit: 10 },
    "core.v1.ConfigMapVolumeSource": FILE_MODE,
    "core.v1.ContainerPort": TCP,
    "core.v1.DownwardAPIVolumeSource": FILE_MODE,
    "core.v1.EndpointPort": TCP,
    "core.v1.HTTPGetAction": { path: "/", scheme: "HTTP" },
    "core.v1.ObjectFieldSelector": { apiVersion: "v1" },
    "core.v1.PersistentVolumeSpec": { persistentVolumeReclaimPolicy: "Retain" },
    "core.v1.PodSpec": {
      dnsPolicy: "ClusterFirst",
      restartPolicy: "Always",
      schedulerName: "default-scheduler",
      securityContext: {},
      terminationGracePeriodSeconds: 30,
    },
    "core.v1.ProjectedVolumeSource": FILE_MODE,
    "core.v1.Secret": { type: "Opaque" },
    "core.v1.SecretVolumeSource": FILE_MODE,
    "core.v1.ServiceAccountTokenProjection": { expirationSeconds: 3600 },
    "core.v1.ServicePort": TCP,
    "core.v1.ServiceSpec": { type: "ClusterIP", sessionAffinity: "None" },
    "rbac.v1.RoleRef": { apiGroup: RBAC_GROUP },
  }),
);

/** Defaults that need code: they depend on other fields, or treat an empty string or a zero specially. */
const COMPUTED = new Map<string, (struct: JsonObject) => void>(
  Object.entries({
    // On the Job, since a CronJob's template gets none of these.
    "batch.v1.Job": (job) => {
      const spec = objectAt(job, "spec");
      if (spec.completions === undefined && spec.parallelism === undefined) spec.completions = 1;
      spec.completionMode ??= "NonIndexed";
    },
    "core.v1.Container": (container) => {
      container.terminationMessagePath ||= "/dev/termination-log";
      container.terminationMessagePolicy ||= "File";
      container.imagePullPolicy ||= followsLatest(stringAt(container, "image") ?? "") ? "Always" : "IfNotPresent";
    },
    "core.v1.PersistentVolumeClaimSpec": (spec) => void (spec.volumeMode ??= "Filesystem"),
    "core.v1.PersistentVolumeSpec": (spec) => void (spec.volumeMode ??= "Filesystem"),
    "core.v1.PodSpec": (spec) => {
      spec.serviceAccountName ||= spec.serviceAccount;
      spec.serviceAccount = undefined;
    },
    "core.v1.Probe": (probe) => {
      probe.timeoutSeconds ||= 1;
      probe.periodSeconds ||= 10;
      probe.successThreshold ||= 1;
      probe.failureThreshold ||= 3;
    },
    "core.v1.ReplicationControllerSpec": (spec) =>
      void (spec.selector ??= objectAt(spec, "template", "metadata").labels),
    "core.v1.ResourceFieldSelector": (selector) => void (selector.divisor ||= undefined),
    "core.v1.ServicePort": (port) => void (port.targetPort ||= port.port),
    "core.v1.Volume": (volume) => {
      if (Object.keys(volume).every((key) => key === "name")) volume.emptyDir = {};
    },
    "rbac.v1.Subject": (subject) => {
      if (subject.kind === "User" || subject.kind === "Group") subject.apiGroup ||= RBAC_GROUP;
    },
    "storage.v1.CSIDriverSpec": (spec) => {
      spec.attachRequired ??= true;
      spec.podInfoOnMount ??= false;
      spec.fsGroupPolicy ??= "ReadWriteOnceWithFSType";
      spec.volumeLifecycleModes ??= ["Persistent"];
    },
    "scheduling.v1.PriorityClass": (priorityClass) => void (priorityClass.preemptionPolicy ??= "PreemptLowerPriority"),
    "storage.v1.StorageClass": (storageClass) => {
      storageClass.reclaimPolicy ??= "Delete";
      storageClass.volumeBindingMode ??= "Immediate";
    },
  } satisfies Record<string, (struct: JsonObject) => void>),
);

/** Fills in a struct that has just been decoded, and that nobody else holds yet. */
export function applyDefaults(type: string, struct: JsonObject): void {
  const plain = PLAIN.get(type);
  for (const key in plain) if (struct[key] === undefined || struct[key] === "") struct[key] = plain[key];
  COMPUTED.get(type)?.(struct);
}

function followsLatest(image: string): boolean {
  const [name = "", digest] = image.split("@");
  const tag = name.slice(name.lastIndexOf("/") + 1).split(":")[1];
  return tag === "latest" || (tag === undefined && digest === undefined);
}
