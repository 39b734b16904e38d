// Short digests of Applications and objects, blind to the differences that no cluster would see.
import { createHash } from "node:crypto";

/** The namespace counts for these alone: whether another kind has one may depend on a CRD that git lacks. */
const NAMESPACED_KINDS = [
  "ConfigMap",
  "CronJob",
  "DaemonSet",
  "Deployment",
  "Ingress",
  "Job",
  "PersistentVolumeClaim",
  "Role",
  "RoleBinding",
  "Secret",
  "Service",
  "ServiceAccount",
  "StatefulSet",
];
/** Fields of an Application that mean something even when they are `{}` or `false`. */
const MEANINGFUL_WHEN_EMPTY = ["automated", "enabled", "plugin"];

const digest = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 8);
const hasNoEntries = (value) => value instanceof Object && Object.keys(value).length === 0;

/** Argo CD leaves Go's zero values out when it writes an Application. */
export function digestOfApplication({ metadata, spec }) {
  const isZeroValue = (key, value) => !MEANINGFUL_WHEN_EMPTY.includes(key) && (!value || hasNoEntries(value));
  const { annotations, finalizers, labels } = metadata;
  return digest(normalised({ annotations, finalizers, labels, spec }, isZeroValue));
}

/** One digest for all of an Application's objects. Those named in `varying`, as `group/Kind/name`, are left out. */
export function digestOfObjects(objects, { namespace: destination = "", varying = [] }) {
  const byName = {};
  for (const object of objects) {
    const { name, generateName } = object.metadata ?? {};
    const group = /^([^/]*)\//.exec(object.apiVersion)?.[1] ?? "";
    const namespace = object.metadata?.namespace || destination;
    const own = digestOfObject(object, namespace);
    // As in Argo CD, the last of two objects with one name and namespace wins.
    (byName[`${group}/${object.kind}/${name ?? generateName ?? ""}`] ??= new Map()).set(name ? namespace : own, own);
  }
  const names = Object.keys(byName).filter((name) => !varying.includes(name));
  return digest(names.sort().map((name) => [name, digest([...new Set(byName[name].values())].map(String).sort())]));
}

function digestOfObject(object, namespace) {
  const metadata = { ...object.metadata, namespace: NAMESPACED_KINDS.includes(object.kind) ? namespace : undefined };
  const isEmptyMap = (key, value) => ["labels", "annotations"].includes(key) && hasNoEntries(value);
  return digest(normalised({ ...object, metadata }, isEmptyMap));
}

/** A copy with sorted keys, without nulls and the fields that `isIgnored`. Helm values keep everything. */
function normalised(value, isIgnored) {
  if (!(value instanceof Object)) return value;
  if (Array.isArray(value)) return value.map((item) => normalised(item, isIgnored));
  const copy = {};
  for (const key of Object.keys(value).sort()) {
    const field = normalised(value[key], key === "valuesObject" ? undefined : isIgnored);
    if (!isIgnored || !(field === null || field === undefined || isIgnored(key, field))) copy[key] = field;
  }
  return copy;
}
