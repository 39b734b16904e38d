import type { Resource } from "../../model/fleet.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt, scalarsIn } from "../../support/fields.ts";
import { type FieldPath, listAt, stringAt, stringsIn, valueAt } from "../../support/json.ts";
import { kindKey } from "../../sync/submissions.ts";
import type { Hazard } from "../hazards.ts";
import { sentences } from "../sentences.ts";
import { stablePath } from "./wording.ts";

// What well-known operators refuse in their custom resources, beyond the CRD's schema.

/** A field, and what follows its name in the message. */
type Refusal = readonly [path: FieldPath, requirement: string];

const CHECKS = new Map<string, readonly [operator: string, check: (resource: Resource) => Refusal[]]>([
  ["external-secrets.io/SecretStore", ["External Secrets", checkSecretStore]],
  ["external-secrets.io/ClusterSecretStore", ["External Secrets", checkClusterSecretStore]],
  ["external-secrets.io/ExternalSecret", ["External Secrets", checkExternalSecret]],
  ["cert-manager.io/Certificate", ["cert-manager", checkCertificate]],
  ["monitoring.coreos.com/PrometheusRule", ["The Prometheus Operator", checkPrometheusRule]],
  ["monitoring.coreos.com/AlertmanagerConfig", ["The Prometheus Operator", checkAlertmanagerConfig]],
  ["keda.sh/ScaledObject", ["KEDA", checkScaledObject]],
]);

/** By an ExternalSecret's `deletionPolicy`. */
const CLASHING_CREATION_POLICIES = new Map([
  ["Delete", ["Merge", "CreateOrMerge", "None"]],
  ["Merge", ["None"]],
]);

const CERTIFICATE_NAMES = [
  "commonName",
  "literalSubject",
  "dnsNames",
  "uris",
  "emailAddresses",
  "ipAddresses",
  "otherNames",
];
const LONGEST_COMMON_NAME = 64;

export function webhookRefusalsOf(resource: Resource): Hazard[] {
  const [operator, check] = CHECKS.get(kindKey(resource)) ?? [];
  return (check?.(resource) ?? []).map(([path, requirement]) => ({
    key: `webhook ${stablePath(resource.object, path)}`,
    path,
    message: sentences(`${operator} will refuse ${describe(resource)}: ${formatPath(path)} ${requirement}`),
  }));
}

// Mirrors External Secrets v2.9.0: runtime/esutils/utils.go, runtime/esutils/k8s_connection_validate.go.
function checkSecretStore({ object, namespace }: Resource): Refusal[] {
  return scalarsIn(valueAt(object, "spec", "provider"), ["spec", "provider"]).flatMap(({ path, value }): Refusal[] => {
    if (path.at(-1) !== "namespace" || !value) return [];
    if (path[2] === "kubernetes" && path.at(-2) === "caProvider") return [[path, "must be left out in a SecretStore"]];
    // A provider's own `namespace`, such as Vault's, is not one of Kubernetes.
    const isReference = /^(serviceAccount|caProvider)$|Ref$/.test(String(path.at(-2)));
    return isReference && value !== namespace ? [[path, "must be the SecretStore's own, or be left out"]] : [];
  });
}

function checkClusterSecretStore({ object }: Resource): Refusal[] {
  return fieldsAt(object, "spec.provider.kubernetes.server.caProvider")
    .filter(({ value }) => value && !stringAt(value, "namespace"))
    .map(({ path }) => [[...path, "namespace"], "is required in a ClusterSecretStore"]);
}

// Mirrors External Secrets v2.9.0: apis/externalsecrets/v1/externalsecret_validator.go.
function checkExternalSecret({ object }: Resource): Refusal[] {
  const refusals: Refusal[] = [];
  if (["data", "dataFrom"].every((field) => listAt(object, "spec", field).length === 0)) {
    refusals.push([["spec"], "must have data or dataFrom"]);
  }
  const creation = stringAt(object, "spec", "target", "creationPolicy") ?? "Owner";
  const deletion = stringAt(object, "spec", "target", "deletionPolicy") ?? "Retain";
  if (CLASHING_CREATION_POLICIES.get(deletion)?.includes(creation)) {
    refusals.push([["spec", "target", "deletionPolicy"], `cannot be ${deletion} with creationPolicy: ${creation}`]);
  }
  for (const { path, value } of fieldsAt(object, "spec.dataFrom.*")) {
    const ways = [valueAt(value, "extract"), valueAt(value, "find"), valueAt(value, "sourceRef", "generatorRef")];
    const count = ways.filter(Boolean).length;
    if (count > 1 || (count === 0 && !valueAt(value, "sourceRef", "storeRef"))) {
      refusals.push([path, "must have one of extract, find and sourceRef.generatorRef"]);
    }
  }
  const keys = new Set<unknown>();
  for (const { path, value } of deletion === "Retain" ? fieldsAt(object, "spec.data.*.secretKey") : []) {
    if (keys.has(value)) refusals.push([path, `repeats ${stringAt(value)}`]);
    keys.add(value);
  }
  return refusals;
}

function checkCertificate({ object }: Resource): Refusal[] {
  if (CERTIFICATE_NAMES.every((field) => !scalarsIn(valueAt(object, "spec", field)).some(({ value }) => value))) {
    return [[["spec"], "must have a commonName, dnsNames or another name"]];
  }
  const isTooLong = (stringAt(object, "spec", "commonName") ?? "").length > LONGEST_COMMON_NAME;
  return isTooLong ? [[["spec", "commonName"], `must have at most ${LONGEST_COMMON_NAME} characters`]] : [];
}

function checkPrometheusRule({ object }: Resource): Refusal[] {
  return fieldsAt(object, "spec.groups.*.rules.*").flatMap(({ path, value }): Refusal[] => {
    const isRecording = Boolean(valueAt(value, "record"));
    if (isRecording === Boolean(valueAt(value, "alert"))) return [[path, "must have either alert or record"]];
    return ["for", "annotations"]
      .filter((field) => isRecording && scalarsIn(valueAt(value, field)).some((each) => each.value))
      .map((field) => [[...path, field], "is only for alerts"]);
  });
}

function checkAlertmanagerConfig({ object }: Resource): Refusal[] {
  const receivers = stringsIn(fieldsAt(object, "spec.receivers.*.name").map(({ value }) => value));
  return scalarsIn(valueAt(object, "spec", "route"), ["spec", "route"]).flatMap(({ path, value }): Refusal[] =>
    path.at(-1) === "receiver" && typeof value === "string" && value && !receivers.includes(value)
      ? [[path, `names ${value}, which is not among spec.receivers`]]
      : [],
  );
}

function checkScaledObject({ object }: Resource): Refusal[] {
  const [least, most] = ["minReplicaCount", "maxReplicaCount"].map((field) => valueAt(object, "spec", field));
  const isReversed = typeof least === "number" && typeof most === "number" && least > most;
  return isReversed ? [[["spec", "minReplicaCount"], "must not be more than maxReplicaCount"]] : [];
}
