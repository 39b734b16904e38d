import { dataEntriesOf } from "../kinds/data.ts";
import { VOLUME_SOURCE_NAMES } from "../kinds/storage.ts";
import { frozen, IMMUTABLE, refuseChange, type Update, type UpdateCheck } from "./update.ts";
import { deploymentUpdate, jobUpdate, podUpdate, statefulSetUpdate } from "./workloads.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go, pkg/apis/apps/validation/validation.go.
// Mirrors Kubernetes v1.34: pkg/apis/rbac/validation/validation.go, pkg/apis/storage/validation/validation.go.
// Mirrors Kubernetes v1.34: pkg/apis/scheduling/validation/validation.go.

const BY_KIND = new Map<string, UpdateCheck>(
  Object.entries({
    ClusterRoleBinding: binding,
    ConfigMap: immutableData,
    CSIDriver: csiDriver,
    CustomResourceDefinition: frozen("spec.scope", "spec.names.kind"),
    DaemonSet: frozen("spec.selector"),
    Deployment: deploymentUpdate,
    EndpointSlice: frozen("addressType"),
    IngressClass: frozen("spec.controller"),
    Job: jobUpdate,
    PersistentVolume: volume,
    PersistentVolumeClaim: claim,
    Pod: podUpdate,
    PriorityClass: frozen("value", "preemptionPolicy"),
    ReplicaSet: frozen("spec.selector"),
    ResourceQuota: quota,
    RoleBinding: binding,
    RuntimeClass: frozen("handler"),
    Secret: secret,
    Service: service,
    StatefulSet: statefulSetUpdate,
    StorageClass: frozen("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"),
    VolumeAttributesClass: frozen("driverName", "parameters"),
  }),
);

/** The validation of an update to this built-in kind, if it has any. */
export function updateCheckFor(kind: string): UpdateCheck | undefined {
  return BY_KIND.get(kind);
}

/** Before a client-side apply Argo CD runs `kubectl auth reconcile`, which recreates a binding whose role changed. */
function binding(update: Update): void {
  if (update.method !== "client-side") frozen("roleRef")(update);
}

function csiDriver(update: Update): void {
  frozen("spec.attachRequired", "spec.volumeLifecycleModes")(update);
  if (update.after.release < 30) frozen("spec.podInfoOnMount", "spec.fsGroupPolicy")(update);
}

function secret(update: Update): void {
  frozen("type")(update);
  immutableData(update);
}

function immutableData({ before, after, method }: Update): void {
  if (!before.at("immutable").is(true)) return;
  if (!after.at("immutable").is(true)) after.at("immutable").refuse("cannot be lifted");
  const requirement = "cannot change, as the object is marked immutable";
  const [old, current] = [dataEntriesOf(before), dataEntriesOf(after)];
  for (const [key, { field, bytes }] of current) {
    if (!old.get(key)?.bytes.equals(bytes)) field.refuse(requirement, "key");
  }
  for (const [key, { field }] of old) {
    // The server moved stringData into data, where an apply does not remove it.
    const stays = field.parent.key === "stringData" && method !== "replace";
    if (!current.has(key) && !stays) after.at(String(field.parent.key), key).refuse(requirement, "key");
  }
}

function service(update: Update): void {
  const [before, after] = [update.before.at("spec"), update.after.at("spec")];
  if ([before, after].some((spec) => spec.at("type").is("ExternalName"))) return;
  const [old, address] = [before.at("clusterIP"), after.at("clusterIP")];
  if (address.isSet && address.value !== old.value) {
    if (old.isSet || address.is("None")) address.refuse(IMMUTABLE);
    else address.warn("cannot change, so it must be the address that the Service already has");
  }
  // An empty clusterIP keeps the live one.
  if (old.is("None") && !address.isSet && after.at("type").is("NodePort", "LoadBalancer")) {
    after.at("type").refuse("needs a cluster IP, which a headless Service cannot be given");
  }
  if ([before, after].every((spec) => spec.at("type").is("LoadBalancer"))) frozen("spec.loadBalancerClass")(update);
  if ([before, after].every((spec) => spec.at("healthCheckNodePort").number))
    frozen("spec.healthCheckNodePort")(update);
  const picksNoPods = old.is("None") && !after.at("selector").isSet;
  if (!picksNoPods && [before, after].every((spec) => spec.at("ipFamilies").isSet))
    refuseChange(update, ["spec", "ipFamilies", 0]);
}

const SOURCES = ["dataSource", "dataSourceRef"];

function claim(update: Update): void {
  const before = update.before.at("spec");
  const hasSource = SOURCES.some((name) => before.at(name).isSet);
  const mutable = [
    "spec.resources.requests.storage",
    "spec.volumeAttributesClassName",
    ...(before.at("storageClassName").value === undefined ? ["spec.storageClassName"] : []),
    ...(before.at("volumeName").isSet ? [] : ["spec.volumeName"]),
    // The server keeps these two alike, so one that is left out comes back from the other.
    ...SOURCES.filter((name) => hasSource && !(before.at(name).isSet && update.after.at("spec", name).isSet)).map(
      (name) => `spec.${name}`,
    ),
  ];
  refuseChange(update, ["spec"], (path) => mutable.includes(path.join(".")));
  const size = update.after.at("spec", "resources", "requests", "storage");
  if ((size.quantity ?? Infinity) < (before.at("resources", "requests", "storage").quantity ?? 0n))
    size.refuse("cannot shrink");
}

function volume(update: Update): void {
  const before = update.before.at("spec");
  const mayAddSecret = !before.at("csi", "controllerExpandSecretRef").isSet;
  for (const name of [...VOLUME_SOURCE_NAMES, "volumeMode"]) {
    refuseChange(update, ["spec", name], (path) => mayAddSecret && path[2] === "controllerExpandSecretRef");
  }
  if (before.at("nodeAffinity").isSet && before.release < 35) frozen("spec.nodeAffinity")(update);
}

function quota({ before, after }: Update): void {
  const [old, current] = [before, after].map((object) =>
    [...new Set(object.at("spec", "scopes").items.map(({ text }) => text))].sort().join(),
  );
  if (old !== current) after.at("spec", "scopes").refuse(IMMUTABLE);
}
