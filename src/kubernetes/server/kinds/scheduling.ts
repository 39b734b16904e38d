import { labelValue } from "../../names.ts";
import {
  all,
  atMost,
  between,
  type Check,
  each,
  fields,
  forAll,
  forbidden,
  matches,
  notEmpty,
  oneOf,
  onlyWhen,
  positive,
  required,
  siblingIs,
  since,
  unique,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { label, labelSelector, qualified, subdomain } from "./common.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

function nodeTerm(value: Check): Check {
  const values = when(
    siblingIs("operator", "Exists", "DoesNotExist"),
    forbidden("with this operator"),
    required(each(value), when(siblingIs("operator", "Gt", "Lt"), atMost(1))),
  );
  return fields({
    matchExpressions: each(
      fields({
        key: required(qualified),
        operator: required(oneOf("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")),
        values,
      }),
    ),
    matchFields: each(
      fields({
        key: required(oneOf("metadata.name")),
        operator: required(oneOf("In", "NotIn")),
        values: required(atMost(1), each(subdomain)),
      }),
    ),
  });
}

export const nodeSelector: Check = fields({
  nodeSelectorTerms: required(each(nodeTerm(since(33, matches(labelValue))))),
});

const weight: Check = required(between(1, 100));
const labelKeys: Check = all(each(qualified), (field) => {
  if (!field.parent.at("labelSelector").isSet) field.refuse("needs a labelSelector");
});

const podTerm: Check = fields({
  ...forAll("labelSelector namespaceSelector", labelSelector),
  ...forAll("matchLabelKeys mismatchLabelKeys", since(31, labelKeys)),
  namespaces: each(label),
  topologyKey: required(qualified),
});

export const affinity: Check = fields({
  nodeAffinity: fields({
    requiredDuringSchedulingIgnoredDuringExecution: nodeSelector,
    preferredDuringSchedulingIgnoredDuringExecution: each(fields({ weight, preference: nodeTerm(all()) })),
  }),
  ...forAll(
    "podAffinity podAntiAffinity",
    fields({
      requiredDuringSchedulingIgnoredDuringExecution: each(podTerm),
      preferredDuringSchedulingIgnoredDuringExecution: each(fields({ weight, podAffinityTerm: required(podTerm) })),
    }),
  ),
});

export const tolerations: Check = each(
  fields(
    {
      key: qualified,
      operator: since(35, oneOf("Equal", "Exists", "Gt", "Lt"), oneOf("Equal", "Exists")),
      value: when(siblingIs("operator", "Exists"), forbidden("when operator is Exists"), matches(labelValue)),
      effect: oneOf("NoSchedule", "PreferNoSchedule", "NoExecute"),
      tolerationSeconds: onlyWhen("effect", ["NoExecute"]),
    },
    keylessMeansExists,
  ),
);

function keylessMeansExists(toleration: Field): void {
  const operator = toleration.at("operator");
  if (!toleration.at("key").isSet && !operator.is("Exists")) operator.refuse("must be Exists when there is no key");
}

export const topologySpread: Check = all(
  each(
    fields({
      maxSkew: required(positive),
      topologyKey: required(),
      whenUnsatisfiable: required(oneOf("DoNotSchedule", "ScheduleAnyway")),
      minDomains: onlyWhen("whenUnsatisfiable", ["DoNotSchedule"], positive),
      ...forAll("nodeAffinityPolicy nodeTaintsPolicy", notEmpty(oneOf("Honor", "Ignore"))),
      labelSelector,
      matchLabelKeys: labelKeys,
    }),
  ),
  unique("topologyKey", "whenUnsatisfiable"),
);
