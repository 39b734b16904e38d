import {
  atLeastOneOf,
  between,
  type Check,
  each,
  exactlyOneOf,
  exactlyWhen,
  fields,
  forAll,
  matches,
  notEmpty,
  oneOf,
  positive,
  required,
  since,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { label, segment } from "./common.ts";
import { containerResourceName, positiveQuantity } from "./resources.ts";

// Mirrors Kubernetes v1.34: pkg/apis/autoscaling/validation/validation.go.

const reference: Check = fields(forAll("kind name", required(segment)));
const metricName: Check = required(fields({ name: required(segment) }));

function target(amounts: Check): Check {
  return required(
    fields(
      {
        type: required(oneOf("Utilization", "Value", "AverageValue")),
        ...forAll("value averageValue", positiveQuantity),
        averageUtilization: positive,
      },
      amounts,
    ),
  );
}

const usageTarget: Check = target(exactlyOneOf("averageUtilization", "averageValue"));

const metric: Check = fields({
  type: required(oneOf("Resource", "ContainerResource", "Pods", "Object", "External")),
  resource: exactlyWhen("type", "Resource", fields({ name: required(), target: usageTarget })),
  containerResource: exactlyWhen(
    "type",
    "ContainerResource",
    fields({ name: required(matches(containerResourceName)), container: required(label), target: usageTarget }),
  ),
  pods: exactlyWhen("type", "Pods", fields({ metric: metricName, target: target(atLeastOneOf("averageValue")) })),
  object: exactlyWhen(
    "type",
    "Object",
    fields({
      describedObject: required(reference),
      metric: metricName,
      target: target(atLeastOneOf("value", "averageValue")),
    }),
  ),
  external: exactlyWhen(
    "type",
    "External",
    fields({ metric: metricName, target: target(exactlyOneOf("value", "averageValue")) }),
  ),
});

const scalingRules: Check = fields({
  stabilizationWindowSeconds: between(0, 3600),
  selectPolicy: notEmpty(oneOf("Max", "Min", "Disabled")),
  policies: each(
    fields({
      type: required(oneOf("Pods", "Percent")),
      value: required(positive),
      periodSeconds: required(between(1, 1800)),
    }),
  ),
});

function boundsAgree(spec: Field): void {
  const most = spec.at("maxReplicas");
  if ((most.number ?? Infinity) < (spec.at("minReplicas").number ?? 1))
    most.refuse("must not be less than minReplicas");
}

/** Scaling to zero is behind a feature gate, and needs a metric that does not come from the pods. */
function minReplicas(field: Field): void {
  const hasOuterMetric = field.parent
    .at("metrics")
    .pluck("type")
    .some((type) => type.is("Object", "External"));
  between(field.release >= 36 && hasOuterMetric ? 0 : 1)(field);
}

function scalableGroup(reference: Field): void {
  const version = reference.at("apiVersion");
  if (!reference.at("kind").is("ReplicationController") && !/^[^/]+\/[^/]*$/.test(version.text)) {
    version.refuse("must name the target's API group, as in apps/v1");
  }
}

export const horizontalPodAutoscaler: Check = fields({
  spec: required(
    fields(
      {
        scaleTargetRef: required(reference, since(34, scalableGroup)),
        minReplicas,
        maxReplicas: required(positive),
        targetCPUUtilizationPercentage: positive,
        metrics: each(metric),
        behavior: fields(forAll("scaleUp scaleDown", scalingRules)),
      },
      boundsAgree,
    ),
  ),
});
