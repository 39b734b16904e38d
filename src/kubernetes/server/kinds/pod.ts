import { dnsSubdomain } from "../../names.ts";
import { ipAddress } from "../addresses.ts";
import {
  all,
  atMost,
  between,
  type Check,
  each,
  exactlyOneOf,
  fields,
  forAll,
  forbidden,
  matches,
  notEmpty,
  oneOf,
  refuseRepeats,
  required,
  siblingIs,
  since,
  unique,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { annotations, label, labels, qualified, subdomain } from "./common.ts";
import { container, initContainer } from "./container.ts";
import { podAnnotations } from "./pod-annotations.ts";
import { resourceList, resources } from "./resources.ts";
import { affinity, tolerations, topologySpread } from "./scheduling.ts";
import { platformRules, podSecurity } from "./security.ts";
import { mountsResolve, volumes } from "./volumes.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const searchDomain: Check = since(
  33,
  matches((name) => (name === "." ? undefined : dnsSubdomain(name.replace(/\.$/, "").replaceAll("_", "a")))),
  matches((name) => dnsSubdomain(name.replace(/\.$/, ""))),
);

const dnsConfig: Check = fields({
  nameservers: all(atMost(3), each(matches(ipAddress))),
  searches: all(atMost(32), each(searchDomain)),
  options: each(fields({ name: required() })),
});

export const preemptionPolicy: Check = notEmpty(oneOf("PreemptLowerPriority", "Never"));

const podSpec: Check = fields(
  {
    containers: required(each(container)),
    initContainers: each(initContainer),
    ephemeralContainers: forbidden("in a manifest"),
    volumes,
    restartPolicy: oneOf("Always", "OnFailure", "Never"),
    activeDeadlineSeconds: between(1, 2 ** 31 - 1),
    dnsPolicy: oneOf("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
    dnsConfig: when(
      siblingIs("dnsPolicy", "None"),
      required(dnsConfig, fields({ nameservers: required() })),
      dnsConfig,
    ),
    ...forAll("hostname subdomain", label),
    ...forAll("serviceAccountName nodeName priorityClassName", subdomain),
    runtimeClassName: notEmpty(subdomain),
    hostAliases: each(fields({ ip: required(matches(ipAddress)), hostnames: each(subdomain) })),
    nodeSelector: labels,
    affinity,
    tolerations,
    topologySpreadConstraints: topologySpread,
    preemptionPolicy,
    securityContext: podSecurity,
    os: fields({ name: required(oneOf("linux", "windows")) }),
    overhead: resourceList,
    resources: since(34, resources),
    readinessGates: each(fields({ conditionType: required(qualified) })),
    schedulingGates: all(each(fields({ name: required(qualified) })), unique("name")),
    resourceClaims: since(
      34,
      all(
        each(
          fields(
            { name: required(label), ...forAll("resourceClaimName resourceClaimTemplateName", subdomain) },
            exactlyOneOf("resourceClaimName", "resourceClaimTemplateName"),
          ),
        ),
        unique("name"),
      ),
    ),
  },
  (spec) => refuseRepeats(containersOf(spec), "name"),
  hostPorts,
  platformRules,
  since(34, all(claimsResolve, withinPodLimits)),
);

/** A pod's `metadata` and `spec`, as they stand in a workload. */
export const podTemplate: Check = fields(
  { metadata: fields({ labels, annotations }), spec: required(podSpec) },
  references,
);

export const pod: Check = fields({ spec: required(podSpec) }, references, (field) => {
  for (const image of containersOf(field.at("spec")).map((item) => item.at("image"))) {
    if (image.text !== image.text.trim()) image.refuse("must not start or end with white space");
  }
});

function containersOf(spec: Field): Field[] {
  return [...spec.at("containers").items, ...spec.at("initContainers").items];
}

export function containersByName(spec: Field): Map<string, Field> {
  return new Map(containersOf(spec).map((item) => [item.at("name").text, item]));
}

/** The names of the claims that a StatefulSet adds to its pods' volumes. */
export function claimNamesBeside(template: Field): Set<string> {
  return new Set(template.parent.at("volumeClaimTemplates").items.map((claim) => claim.at("metadata", "name").text));
}

function references(template: Field): void {
  mountsResolve(template.at("spec"), claimNamesBeside(template));
  podAnnotations(template.at("metadata", "annotations"), containersByName(template.at("spec")));
}

function withinPodLimits(spec: Field): void {
  for (const limit of spec.at("containers").items.flatMap((item) => item.at("resources", "limits").items)) {
    const most = spec.at("resources", "limits", String(limit.key)).quantity ?? Infinity;
    if ((limit.quantity ?? 0n) > most) limit.refuse("must not be more than the pod's own limit");
  }
}

function hostPorts(spec: Field): void {
  const boundIn = (item: Field): Field[] => item.at("ports").items.filter((port) => port.at("hostPort").number);
  const running = spec.at("containers").items.flatMap(boundIn);
  // Init containers run one at a time, so each has the host's ports to itself.
  for (const ports of [running, ...spec.at("initContainers").items.map(boundIn)])
    refuseRepeats(ports, "hostPort", "protocol", "hostIP");
  if (!spec.at("hostNetwork").is(true)) return;
  for (const port of running) {
    if (port.at("hostPort").value !== port.at("containerPort").value)
      port.at("hostPort").refuse("must equal containerPort with hostNetwork");
  }
}

function claimsResolve(spec: Field): void {
  const declared = spec.at("resourceClaims").textsAt("name");
  for (const name of containersOf(spec).flatMap((item) => item.at("resources", "claims").pluck("name"))) {
    if (name.isSet && !declared.has(name.text)) name.refuse("names none of the pod's resourceClaims");
  }
}
