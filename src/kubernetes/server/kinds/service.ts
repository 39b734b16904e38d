import { isEqual, stringAt, valueAt } from "../../../support/json.ts";
import { dnsSubdomain } from "../../names.ts";
import { cidr, ipAddress, parseIp, reachableIpAddress } from "../addresses.ts";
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
  refuseRepeats,
  required,
  siblingIs,
  since,
  unique,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { FIRST_NODE_PORT, isUnusualNodePort, LAST_NODE_PORT } from "../node-ports.ts";
import type { Problem } from "../problem.ts";
import { label, labels, portNumber, portNumberOrName, protocol, qualified, subdomain } from "./common.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go, pkg/apis/discovery/validation/validation.go.
// Mirrors Kubernetes v1.34: pkg/registry/core/service/strategy.go.

const SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges";

const nodePort: Check = all(between(0, 65535), (field) => {
  if (!isUnusualNodePort(field.number)) return;
  const range = `between ${FIRST_NODE_PORT} and ${LAST_NODE_PORT}`;
  if (field.validation.hasOwnNodePortRange)
    field.warn(`is not ${range}, so the cluster's --service-node-port-range must allow it`);
  else field.refuse(`must be ${range}, unless the cluster has another --service-node-port-range`);
});

function namedIfSeveral(ports: Field): void {
  // Mere repeats of one port have their own problem, which a client-side update merges away.
  const distinct = new Set(ports.items.map((port) => `${port.at("port").number}/${port.at("protocol").text}`));
  if (distinct.size < 2) return;
  for (const name of ports.pluck("name"))
    if (!name.isSet) name.refuse("is required when there are several ports", "key");
}

const ports: Check = all(
  each(
    fields({
      name: label,
      port: required(portNumber),
      targetPort: portNumberOrName,
      protocol,
      appProtocol: notEmpty(qualified),
      nodePort,
    }),
  ),
  namedIfSeveral,
  unique("name"),
  unique("port", "protocol"),
  (list) => {
    const exposed = list.items.filter((port) => port.at("nodePort").number);
    if (list.parent.at("type").is("ClusterIP"))
      for (const port of exposed) forbidden("when type is ClusterIP")(port.at("nodePort"));
    refuseRepeats(exposed, "nodePort", "protocol");
  },
);

const clusterIp: Check = all(
  matches((text) => (text === "None" ? undefined : ipAddress(text))),
  (field) => {
    const type = field.root.at("spec", "type");
    if (field.is("None") && type.is("NodePort", "LoadBalancer"))
      field.refuse(`must not be None when type is ${type.text}`);
  },
);

const sourceRange: Check = matches((text) => cidr(text.trim()));
const isExternalName = siblingIs("type", "ExternalName");

function unlessExternalName(check: Check): Check {
  return when(isExternalName, forbidden("when type is ExternalName"), check);
}

function needsPorts(spec: Field): void {
  if (spec.at("ports").isSet || spec.at("type").is("ExternalName") || spec.at("clusterIP").is("None")) return;
  spec.at("ports").refuseCreation("is required", (live) => stringAt(live, "spec", "clusterIP") === "None");
}

function addressesAgree(spec: Field): void {
  const [primary, first] = [spec.at("clusterIP"), spec.at("clusterIPs", 0)];
  if (first.isSet && first.value !== primary.value) first.refuse("must be the same as clusterIP");
  const isPair = spec.at("clusterIPs").items.length > 1 || spec.at("ipFamilies").items.length > 1;
  const policy = spec.at("ipFamilyPolicy");
  if (isPair && policy.is("SingleStack")) policy.refuse("must allow two IP families when two are given");
  const family = parseIp(primary.text)?.family;
  const named = spec.at("ipFamilies", 0);
  if (family && named.isSet && !named.is(`IPv${family}`)) named.refuse("must be the family of clusterIP");
}

function trafficRules(spec: Field): void {
  const type = spec.at("type");
  const isReachable = type.is("NodePort", "LoadBalancer") || (type.is("ClusterIP") && spec.at("externalIPs").isSet);
  const policy = spec.at("externalTrafficPolicy");
  if (!isReachable) forbidden("unless type is NodePort or LoadBalancer, or there are externalIPs")(policy);
  const healthPort = spec.at("healthCheckNodePort");
  if (healthPort.number && !(type.is("LoadBalancer") && policy.is("Local"))) {
    healthPort.refuse("needs type: LoadBalancer and externalTrafficPolicy: Local");
  }
}

const spec: Check = fields(
  {
    type: oneOf("ClusterIP", "NodePort", "LoadBalancer", "ExternalName"),
    ports,
    selector: labels,
    clusterIP: unlessExternalName(clusterIp),
    clusterIPs: unlessExternalName(all(atMost(2), each(clusterIp))),
    ipFamilies: unlessExternalName(all(each(oneOf("IPv4", "IPv6")), unique())),
    ipFamilyPolicy: unlessExternalName(notEmpty(oneOf("SingleStack", "PreferDualStack", "RequireDualStack"))),
    externalName: when(isExternalName, required(matches((name) => dnsSubdomain(name.replace(/\.$/, ""))))),
    externalIPs: each(matches(reachableIpAddress)),
    sessionAffinity: oneOf("None", "ClientIP"),
    sessionAffinityConfig: when(
      siblingIs("sessionAffinity", "ClientIP"),
      fields({ clientIP: fields({ timeoutSeconds: between(1, 86400) }) }),
    ),
    externalTrafficPolicy: oneOf("Cluster", "Local"),
    internalTrafficPolicy: when(isExternalName, all(), notEmpty(oneOf("Cluster", "Local"))),
    healthCheckNodePort: nodePort,
    loadBalancerSourceRanges: onlyWhen("type", ["LoadBalancer"], each(sourceRange)),
    loadBalancerClass: notEmpty(onlyWhen("type", ["LoadBalancer"], qualified)),
    allocateLoadBalancerNodePorts: onlyWhen("type", ["LoadBalancer"]),
    trafficDistribution: since(
      34,
      notEmpty(oneOf("PreferClose", "PreferSameZone", "PreferSameNode")),
      since(31, notEmpty(oneOf("PreferClose"))),
    ),
  },
  needsPorts,
  addressesAgree,
  trafficRules,
);

const OF_EXPOSED_TYPES =
  /^(nodePort|externalTrafficPolicy|healthCheckNodePort|loadBalancerClass|allocateLoadBalancerNodePorts)$/;
const OF_ADDRESSED_TYPES = /^(clusterIPs?|ipFamilies|ipFamilyPolicy)$/;

/** When a Service's type changes, the server drops the unchanged fields that only the old type had. */
function specOfAnyType(field: Field): void {
  for (const problem of field.dryRun(spec)) {
    const isDropped: Problem["isWaivedOver"] = (live) =>
      !field.at("type").is(stringAt(live, "spec", "type") ?? "ClusterIP") &&
      isEqual(valueAt(live, ...problem.path), valueAt(field.root.value, ...problem.path));
    const name = String(problem.path.at(-1));
    const isOfOtherType =
      OF_EXPOSED_TYPES.test(name) || (field.at("type").is("ExternalName") && OF_ADDRESSED_TYPES.test(name));
    field.validation.problems.push(isOfOtherType ? { ...problem, isWaivedOver: isDropped } : problem);
  }
}

export const service: Check = fields({ spec: required(specOfAnyType) }, (field) => {
  const ranges = field.at("metadata", "annotations", SOURCE_RANGES);
  if (ranges.value === undefined || field.at("spec", "loadBalancerSourceRanges").isSet) return;
  if (!field.at("spec", "type").is("LoadBalancer")) ranges.refuse("must not be set unless type is LoadBalancer", "key");
  else if (ranges.text.trim() && ranges.text.split(",").some((range) => cidr(range.trim())))
    ranges.refuse("must be CIDR ranges, joined by commas");
});

const endpointAddresses: Check = each(
  fields({ ip: required(matches(reachableIpAddress)), hostname: label, nodeName: notEmpty(subdomain) }),
);

export const endpoints: Check = fields({
  subsets: each(
    fields(
      {
        ...forAll("addresses notReadyAddresses", endpointAddresses),
        ports: all(
          each(fields({ name: label, port: required(portNumber), protocol, appProtocol: notEmpty(qualified) })),
          namedIfSeveral,
        ),
      },
      (subset) => {
        if (!subset.at("notReadyAddresses").isSet) required()(subset.at("addresses"));
      },
    ),
  ),
});

const sliceAddress: Check = (field) => {
  const type = field.root.at("addressType");
  if (type.is("FQDN")) return;
  matches(reachableIpAddress)(field);
  const family = parseIp(field.text)?.family;
  if (family && !type.is(`IPv${family}`)) field.refuse("must be of the slice's addressType");
};

export const endpointSlice: Check = fields({
  addressType: required(oneOf("IPv4", "IPv6", "FQDN")),
  endpoints: all(
    atMost(1000),
    each(
      fields({
        addresses: required(atMost(100), each(sliceAddress)),
        hostname: notEmpty(label),
        nodeName: notEmpty(subdomain),
      }),
    ),
  ),
  ports: all(
    each(fields({ name: label, protocol: notEmpty(protocol), appProtocol: notEmpty(qualified) })),
    unique("name"),
  ),
});
