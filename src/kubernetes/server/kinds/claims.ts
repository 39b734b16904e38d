import { isEqual } from "../../../support/json.ts";
import { type Check, each, fields, forAll, notEmpty, oneOf, required, since } from "../checks.ts";
import type { Field } from "../field.ts";
import { labelSelector, subdomain } from "./common.ts";
import { positiveQuantity } from "./resources.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

export const accessModes: Check = required(
  each(oneOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")),
  (modes) => {
    const exclusive = modes.items.find((mode) => mode.is("ReadWriteOncePod"));
    if (modes.items.some((mode) => !mode.is("ReadWriteOncePod"))) exclusive?.refuse("must be the only access mode");
  },
);

export const volumeMode: Check = notEmpty(oneOf("Filesystem", "Block"));

export const claimSpec: Check = fields(
  {
    accessModes,
    selector: labelSelector,
    resources: required(fields({ requests: required(fields({ storage: required(positiveQuantity) })) })),
    storageClassName: subdomain,
    volumeAttributesClassName: since(34, subdomain),
    volumeMode,
    dataSourceRef: fields({ ...forAll("name kind", required()), apiGroup: subdomain }, coreSourceIsClaim),
  },
  sourcesAgree,
);

function coreSourceIsClaim(source: Field): void {
  if (!source.at("apiGroup").isSet) oneOf("PersistentVolumeClaim")(source.at("kind"));
}

function sourcesAgree(spec: Field): void {
  const [old, current] = [spec.at("dataSource"), spec.at("dataSourceRef")];
  // Without a dataSourceRef, the server silently drops a dataSource of any kind but these.
  if (old.at("kind").is("PersistentVolumeClaim") && !old.at("apiGroup").isSet) required()(old.at("name"));
  if (
    old.isSet &&
    current.isSet &&
    !["apiGroup", "kind", "name"].every((key) => isEqual(old.at(key).value, current.at(key).value))
  ) {
    old.refuse("must be the same as dataSourceRef");
  }
}
