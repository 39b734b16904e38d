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
import { resourceList } from "./resources.ts";
import { affinity, tolerations, topologySpread } from "./scheduling.ts";
import { platformRules, podSecurity } from "./security.ts";
import { mountsResolve, volumes } from "./volumes.ts";

const APP_ARMOR_PREFIX = "container.apparmor.security.beta.kubernetes.io/";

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
  since(34, claimsResolve),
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

function references(template: Field): void {
  const spec = template.at("spec");
  const claims = template.parent.at("volumeClaimTemplates").items.map((claim) => claim.at("metadata", "name").text);
  mountsResolve(spec, claims);
  for (const annotation of template.at("metadata", "annotations").items) {
    const key = String(annotation.key);
    if (!key.startsWith(APP_ARMOR_PREFIX)) continue;
    const name = key.slice(APP_ARMOR_PREFIX.length);
    if (!containersOf(spec).some((item) => item.at("name").is(name)))
      annotation.refuse("names no container of the pod", "key");
    if (!/^(runtime\/default$|unconfined$|localhost\/|$)/.test(annotation.text)) {
      annotation.refuse("must be runtime/default, unconfined or localhost/NAME");
    }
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
  const declared = spec
    .at("resourceClaims")
    .pluck("name")
    .map(({ text }) => text);
  for (const name of containersOf(spec).flatMap((item) => item.at("resources", "claims").pluck("name"))) {
    if (name.isSet && !name.is(...declared)) name.refuse("names none of the pod's resourceClaims");
  }
}
