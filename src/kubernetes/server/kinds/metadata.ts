import { isEqual } from "../../../support/json.ts";
import type { Syntax } from "../../names.ts";
import { all, type Check, each, fields, matches, notNegative, required } from "../checks.ts";
import type { Field } from "../field.ts";
import { annotations, asPrefix, label, labels, qualified } from "./common.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/api/validation/objectmeta.go.
// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const ownerReferences: Check = all(
  each(fields({ apiVersion: required(), kind: required(), name: required(), uid: required() })),
  (list) => {
    const [first, ...others] = list.items.filter((owner) => owner.at("controller").is(true));
    // The server drops exact repeats first.
    others
      .find((owner) => !isEqual(owner.value, first?.value))
      ?.at("controller")
      .refuse("can be true for one owner only");
  },
);

/** An object's own metadata, with its kind's syntax for names. */
export function metadata(name: Syntax): Check {
  return required(
    fields(
      {
        name: matches(name),
        generateName: matches(asPrefix(name)),
        namespace: label,
        labels,
        annotations,
        finalizers: each(qualified),
        generation: notNegative,
        ownerReferences,
      },
      needsName,
    ),
  );
}

function needsName(meta: Field): void {
  if (!meta.at("generateName").isSet) required()(meta.at("name"));
}

/** The older kinds take no finalizer without a domain, but for Kubernetes' own. */
export const domainFinalizers: Check = each(
  matches((name) =>
    name.includes("/") || ["kubernetes", "orphan", "foregroundDeletion"].includes(name)
      ? undefined
      : "must have a domain, as in example.com/name",
  ),
);
