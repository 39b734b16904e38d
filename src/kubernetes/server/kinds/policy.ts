import { ONE } from "../../quantity.ts";
import {
  all,
  atMostOneOf,
  type Check,
  each,
  fields,
  forAll,
  forbidden,
  keys,
  matches,
  notEmpty,
  oneOf,
  required,
  siblingIs,
  unique,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { countOrShare, label, labels, labelSelector, qualified } from "./common.ts";
import { domainFinalizers } from "./metadata.ts";
import { preemptionPolicy } from "./pod.ts";
import { amounts, containerResourceName, quotaResourceName, resourceList } from "./resources.ts";
import { tolerations } from "./scheduling.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go, pkg/apis/policy/validation/validation.go.
// Mirrors Kubernetes v1.34: pkg/apis/scheduling/validation/validation.go, pkg/apis/node/validation/validation.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/pod-security-admission/api/helpers.go.

export const podDisruptionBudget: Check = fields({
  spec: fields(
    {
      ...forAll("minAvailable maxUnavailable", countOrShare),
      selector: labelSelector,
      unhealthyPodEvictionPolicy: notEmpty(oneOf("IfHealthyBudget", "AlwaysAllow")),
    },
    atMostOneOf("minAvailable", "maxUnavailable"),
  ),
});

const FLAG_SCOPES = ["Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity"];
const scopeName: Check = oneOf(...FLAG_SCOPES, "PriorityClass", "VolumeAttributesClass");

function scopesFit(scopes: readonly Field[]): void {
  const byName = new Map(scopes.map((scope) => [scope.text, scope]));
  for (const [name, scope] of byName) {
    scopeCoversResources(scope);
    if (byName.has(`Not${name}`)) scope.refuse("must not stand with its opposite");
  }
}

function scopeCoversResources(scope: Field): void {
  if (!scope.is(...FLAG_SCOPES, "PriorityClass")) return;
  const covered = scope.is("BestEffort") ? /^pods$/ : /^(pods|((requests|limits)\.)?(cpu|memory))$/;
  const names = scope.root.at("spec", "hard").items.map(({ key }) => String(key));
  const foreign = names.find((name) => !name.includes("/") && !covered.test(name));
  if (foreign) scope.refuse(`does not apply to ${foreign}`);
}

const scopeExpression: Check = fields({
  scopeName: required(scopeName),
  operator: required(
    when(siblingIs("scopeName", ...FLAG_SCOPES), oneOf("Exists"), oneOf("In", "NotIn", "Exists", "DoesNotExist")),
  ),
  values: when(siblingIs("operator", "In", "NotIn"), required(), forbidden("with this operator")),
});

export const resourceQuota: Check = fields({
  spec: fields({
    hard: all(keys(quotaResourceName), amounts),
    scopes: all(each(scopeName), (list) => scopesFit(list.items)),
    scopeSelector: fields({
      matchExpressions: all(each(scopeExpression), (list) => scopesFit(list.pluck("scopeName"))),
    }),
  }),
});

/** Each must be no more than those after it. */
const RISING_BOUNDS = ["min", "defaultRequest", "default", "max"];

function boundsRise(limit: Field): void {
  for (const [index, bound] of RISING_BOUNDS.entries()) {
    for (const amount of limit.at(bound).items) {
      const exceeds = (other: string): boolean =>
        (amount.quantity ?? 0n) > (limit.at(other, String(amount.key)).quantity ?? Infinity);
      const lower = RISING_BOUNDS.slice(index + 1).find(exceeds);
      if (lower) amount.refuse(`must not be more than ${lower}`);
    }
  }
  for (const ratio of limit.at("maxLimitRequestRatio").items) {
    const { quantity = ONE } = ratio;
    const [least, most] = ["min", "max"].map((bound) => limit.at(bound, String(ratio.key)).quantity);
    if (quantity < ONE) ratio.refuse("must be at least 1");
    if (least && most && quantity * least > most * ONE) ratio.refuse("must not be more than max divided by min");
  }
}

function fitsLimitType(limit: Field): void {
  const type = limit.at("type");
  if (type.is("Pod")) fields(forAll("default defaultRequest", forbidden("when type is Pod")))(limit);
  const names = keys(
    type.is("Pod", "Container")
      ? containerResourceName
      : (name) => (name === "storage" ? undefined : quotaResourceName(name)),
  );
  for (const bound of [...RISING_BOUNDS, "maxLimitRequestRatio"]) names(limit.at(bound));
  if (type.is("PersistentVolumeClaim") && !limit.at("min", "storage").isSet && !limit.at("max", "storage").isSet) {
    limit.refuse("must have a min or max for storage");
  }
}

const limitType: Check = when(
  (type) => type.text.includes("/"),
  qualified,
  oneOf("Pod", "Container", "PersistentVolumeClaim"),
);

export const limitRange: Check = fields({
  spec: fields({ limits: all(each(fields({ type: required(limitType) }, fitsLimitType, boundsRise)), unique("type")) }),
});

const SYSTEM_PRIORITIES = new Map([
  ["system-node-critical", 2_000_001_000],
  ["system-cluster-critical", 2_000_000_000],
]);

export const priorityClass: Check = fields({ preemptionPolicy }, (object) => {
  const [name, value] = [object.at("metadata", "name"), object.at("value")];
  if (name.text.startsWith("system-")) {
    if (SYSTEM_PRIORITIES.get(name.text) !== (value.number ?? 0))
      name.refuse('must not start with "system-", which is reserved');
  } else if ((value.number ?? 0) > 1e9) value.refuse("must be at most 1000000000");
});

export const runtimeClass: Check = fields({
  handler: required(label),
  overhead: fields({ podFixed: resourceList }),
  scheduling: fields({ nodeSelector: labels, tolerations: all(tolerations, unique()) }),
});

const securityLevel: Check = notEmpty(oneOf("privileged", "baseline", "restricted"));
const securityVersion: Check = notEmpty(
  matches((text) =>
    /^(latest|v1\.(0|[1-9]\d*))$/.test(text) ? undefined : 'must be "latest" or a version such as v1.34',
  ),
);

/** Pod Security admission, which is on by default, checks its own labels. */
function podSecurityLabel(entry: Field): void {
  const [, name] = /^pod-security\.kubernetes\.io\/(.*)/.exec(String(entry.key)) ?? [];
  if (/^(enforce|audit|warn)$/.test(name ?? "")) securityLevel(entry);
  if (/^(enforce|audit|warn)-version$/.test(name ?? "")) securityVersion(entry);
}

export const namespace: Check = fields({
  metadata: fields({ labels: each(podSecurityLabel) }),
  spec: fields({ finalizers: all(each(qualified), domainFinalizers) }),
});
