import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt } from "../../support/fields.ts";
import { type FieldPath, listAt, stringAt, stringsAt, stringsIn, valueAt } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import { kindKey } from "../../sync/submissions.ts";
import type { Hazard } from "../hazards.ts";
import { sentences } from "../sentences.ts";

// The ways into a cluster from outside: Services, and the hosts of Ingresses and routes.

export const EVERY_ADDRESS: readonly string[] = ["0.0.0.0/0", "::/0"];

const HOST_FIELDS = new Map([
  ["networking.k8s.io/Ingress", "spec.rules.*.host"],
  ["gateway.networking.k8s.io/HTTPRoute", "spec.hostnames.*"],
  ["gateway.networking.k8s.io/GRPCRoute", "spec.hostnames.*"],
  ["gateway.networking.k8s.io/TLSRoute", "spec.hostnames.*"],
  ["route.openshift.io/Route", "spec.host"],
  ["networking.istio.io/Gateway", "spec.servers.*.hosts.*"],
]);
/** In a host, or in the name of an ingress class, a load balancer class or a Gateway. */
const PRIVATE_WORD = /\b(internal|private|intranet|local|localhost|lan|svc|vpn|tailscale)\b|\.home\.arpa$/i;
/** The annotations with which the clouds make a load balancer internal, as `key=value`. */
const INTERNAL_ANNOTATION = /[-/]internal(-load-balancer)?=(?!false)|[-/](scheme|load-balancer-type)=internal$/i;
const SOURCE_RANGE_ANNOTATION =
  /\/((white|allow)list-source-range|inbound-cidrs|load-balancer-source-ranges|ip_(white|allow)list)$/;

/** How a Service can be reached from outside the cluster. */
export function entryPointsOf(resource: Resource, side: "base" | "head"): Hazard[] {
  if (kindKey(resource) !== "/Service") return [];
  const hazard = (key: string, path: FieldPath, fact: string): Hazard => ({
    key,
    path,
    message: sentences(`${describe(resource)} ${fact}`, "If that is not meant, keep it a plain ClusterIP Service"),
  });
  const type = stringAt(resource.object, "spec", "type");
  const found = fieldsAt(resource.object, "spec.externalIPs.*").map(({ path }) =>
    hazard("externalIPs", path, "now answers on externalIPs, outside the cluster"),
  );
  // A LoadBalancer has node ports too, so making it a NodePort opens nothing.
  if (type === "NodePort" || (type === "LoadBalancer" && side === "base")) {
    found.push(hazard("NodePort", ["spec", "type"], "is now a NodePort, open on every node"));
  }
  if (type === "LoadBalancer" && !isInternal(resource)) {
    found.push(hazard("LoadBalancer", ["spec", "type"], "is now a LoadBalancer that nothing marks as internal"));
  }
  return found;
}

/** The hosts that an Ingress or a route serves, but for those that are marked as private. Each one's `key` is the host. */
export function publicHostsOf(resource: Resource): Hazard[] {
  const pattern = HOST_FIELDS.get(kindKey(resource));
  if (!pattern || isInternal(resource)) return [];
  return fieldsAt(resource.object, pattern).flatMap(({ path, value: host }) => {
    if (typeof host !== "string" || !host.includes(".") || PRIVATE_WORD.test(host)) return [];
    const message = sentences(
      `${describe(resource)} now serves ${host}, and nothing marks that host as internal`,
      "Make sure that it is meant to be public",
    );
    return [{ key: host, path, message }];
  });
}

/** An object that admitted only some addresses, and now admits all. */
export function withoutSourceRanges(earlier: Resource, resource: Resource): Hazard[] {
  const isService = kindKey(resource) === "/Service";
  if (isService ? stringAt(resource.object, "spec", "type") !== "LoadBalancer" : !HOST_FIELDS.has(kindKey(resource))) {
    return [];
  }
  const [before, after] = [sourceRangesOf(earlier), sourceRangesOf(resource)];
  const isLimited = (ranges: readonly string[]): boolean =>
    ranges.length > 0 && !ranges.some((range) => EVERY_ADDRESS.includes(range));
  if (!isLimited(before.ranges) || isLimited(after.ranges)) return [];
  const message = sentences(
    `${describe(resource)} admitted only ${listed(before.ranges, 3)}, and now admits every address`,
    `Restore ${before.path.at(-1)}, unless that is meant`,
  );
  return [{ key: "source ranges", path: before.path, message }];
}

function sourceRangesOf({ object }: Resource): { path: FieldPath; ranges: string[] } {
  const field = ["spec", "loadBalancerSourceRanges"];
  const annotations = Object.entries(stringsAt(object, "metadata", "annotations"));
  const [key, text] = annotations.find(([name]) => SOURCE_RANGE_ANNOTATION.test(name)) ?? [];
  if (valueAt(object, ...field, 0) || !key || !text)
    return { path: field, ranges: stringsIn(listAt(object, ...field)) };
  return { path: ["metadata", "annotations", key], ranges: text.split(/[\s,]+/).filter(Boolean) };
}

function isInternal({ object }: Resource): boolean {
  const annotations = stringsAt(object, "metadata", "annotations");
  const classes = ["spec.ingressClassName", "spec.loadBalancerClass", "spec.parentRefs.*.name"]
    .flatMap((pattern) => fieldsAt(object, pattern))
    .map(({ value }) => stringAt(value))
    .concat(annotations["kubernetes.io/ingress.class"])
    .filter((name) => name !== undefined);
  return (
    (classes.length > 0 && classes.every((name) => PRIVATE_WORD.test(name))) ||
    Object.entries(annotations).some((entry) => INTERNAL_ANNOTATION.test(entry.join("=")))
  );
}
