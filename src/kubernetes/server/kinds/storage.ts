import { qualifiedName } from "../../names.ts";
import {
  all,
  atMost,
  between,
  type Check,
  each,
  exactlyOneOf,
  fields,
  forAll,
  keys,
  matches,
  notEmpty,
  oneOf,
  required,
  unique,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { accessModes, claimSpec, volumeMode } from "./claims.ts";
import { anyCase, label, noBacksteps, qualified, subdomain } from "./common.ts";
import { positiveQuantity } from "./resources.ts";
import { nodeSelector } from "./scheduling.ts";
import { csiDriverName, STORAGE_SOURCES } from "./volume-sources.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go, pkg/apis/storage/validation/validation.go.

export const persistentVolumeClaim: Check = fields({ spec: required(claimSpec) });

const secretReference: Check = fields({ name: required(subdomain), namespace: required(label) });

export const VOLUME_SOURCE_NAMES: readonly string[] = ["csi", "local", ...Object.keys(STORAGE_SOURCES)];

function oneSource(spec: Field): void {
  if (VOLUME_SOURCE_NAMES.some((name) => spec.at(name).isSet)) exactlyOneOf(...VOLUME_SOURCE_NAMES)(spec);
  else spec.refuse("must have a source, such as csi, nfs, local or hostPath");
  if (spec.at("local").isSet && !spec.at("nodeAffinity").isSet)
    spec.at("nodeAffinity").refuse("is required for a local volume", "key");
}

export const persistentVolume: Check = fields({
  spec: required(
    fields(
      {
        ...STORAGE_SOURCES,
        accessModes,
        capacity: required(atMost(1), fields({ storage: required(positiveQuantity) })),
        persistentVolumeReclaimPolicy: oneOf("Retain", "Delete", "Recycle"),
        storageClassName: subdomain,
        volumeMode,
        nodeAffinity: fields({ required: required(nodeSelector) }),
        local: fields({ path: required(noBacksteps) }),
        csi: fields({
          driver: required(csiDriverName),
          volumeHandle: required(),
          ...forAll(
            "controllerPublishSecretRef controllerExpandSecretRef nodePublishSecretRef nodeExpandSecretRef",
            secretReference,
          ),
        }),
      },
      oneSource,
    ),
  ),
});

const parameters: Check = all(
  atMost(512),
  keys((key) => (key ? undefined : "must not be empty")),
);

export const storageClass: Check = fields({
  provisioner: required(matches(anyCase(qualifiedName))),
  parameters,
  reclaimPolicy: oneOf("Delete", "Retain"),
  volumeBindingMode: notEmpty(oneOf("Immediate", "WaitForFirstConsumer")),
  allowedTopologies: all(
    each(
      fields({
        matchLabelExpressions: required(
          each(fields({ key: required(qualified), values: required(unique()) })),
          unique("key"),
        ),
      }),
    ),
    unique(),
  ),
});

export const volumeAttributesClass: Check = fields({
  driverName: required(csiDriverName),
  parameters: required(parameters),
});

export const csiDriver: Check = fields({
  spec: fields({
    fsGroupPolicy: notEmpty(oneOf("ReadWriteOnceWithFSType", "File", "None")),
    volumeLifecycleModes: each(oneOf("Persistent", "Ephemeral")),
    tokenRequests: all(each(fields({ expirationSeconds: between(600, 2 ** 32) })), unique("audience")),
  }),
});
