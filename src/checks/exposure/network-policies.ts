import { podTemplateOf } from "../../kubernetes/pod-spec.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import type { Change, Pair, Resource } from "../../model/fleet.ts";
import { byId } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt, type FoundField, scalarsIn } from "../../support/fields.ts";
import { isEqual, isObject, type Json, listAt, objectAt, stringAt, stringsAt, valueAt } from "../../support/json.ts";
import { fatesOf } from "../../sync/fates/index.ts";
import { kindKey } from "../../sync/submissions.ts";
import { type Hazard, type TouchedApp, warnOf } from "../hazards.ts";
import { workloadOf } from "../references/selectors.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { EVERY_ADDRESS } from "./entry-points.ts";

const DIRECTIONS = [
  { type: "Ingress", rules: "ingress", peers: "from" },
  { type: "Egress", rules: "egress", peers: "to" },
] as const;
type Direction = (typeof DIRECTIONS)[number];

/** The edits to a NetworkPolicy that lift a limit, as opposed to those that admit one more peer. */
export function openedPolicies(earlier: Resource, resource: Resource): Hazard[] {
  if (!isPolicy(resource)) return [];
  return DIRECTIONS.filter((direction) => limits(earlier, direction)).flatMap((direction) => {
    const { rules, peers } = direction;
    const hazard = (path: Hazard["path"], fact: string, remedy: string): Hazard[] => [
      { key: rules, path, message: sentences(`${describe(resource)} ${fact}`, remedy) },
    ];
    if (!limits(resource, direction)) {
      return hazard(
        ["spec", "policyTypes"],
        `no longer limits ${rules}`,
        "Restore it in policyTypes, unless that is meant",
      );
    }
    const [before = [], after = []] = [earlier, resource].map(({ object }) => fieldsAt(object, `spec.${rules}.*`));
    const opened = after.find(({ value }) => isNewlyOpen(value, before, direction));
    if (!opened) return [];
    return hazard(opened.path, `now allows ${rules} ${peers} anywhere`, "Name the peers, unless that is meant");
  });
}

/**
 * New or edited rules in which a dash makes a podSelector and a namespaceSelector two peers. That is taken for a slip if
 * they were one peer at the base, or if the podSelector alone, which looks in the policy's namespace, finds no pods.
 */
export async function splitPeers({ head, touched }: TouchedApp): Promise<Observation[]> {
  const observations = touched.flatMap(({ resource, earlier }) =>
    (isPolicy(resource) ? DIRECTIONS : []).flatMap(({ rules, peers }) => {
      const pattern = `spec.${rules}.*.${peers}`;
      const before = fieldsAt(earlier?.object ?? {}, pattern).map(({ value }) => listAt(value));
      return fieldsAt(resource.object, pattern).map(async ({ path, value }) => {
        const [pods, spaces] = ["podSelector", "namespaceSelector"].map((field) =>
          listAt(value).filter((peer) => isEqual(Object.keys(objectAt(peer)), [field])),
        );
        if (!pods?.[0] || !spaces?.[0] || before.some((old) => isEqual(old, value))) return [];
        const wasOne = (a: Json, b: Json): boolean =>
          before.some((old) => old.some((peer) => isEqual(peer, { ...objectAt(a), ...objectAt(b) })));
        const labels = stringsAt(pods[0], "podSelector", "matchLabels");
        const isPair = listAt(value).length === 2 && Object.keys(labels).length > 0;
        const isSlip =
          pods.some((a) => spaces.some((b) => wasOne(a, b))) || (isPair && !(await workloadOf(resource, head, labels)));
        if (!isSlip) return [];
        const message = sentences(
          `${describe(resource)} has a podSelector and a namespaceSelector as two peers, so every pod of those namespaces counts`,
          "Take out the dash between them, unless that is meant",
        );
        return [warnOf("exposure-widens", head, resource, { key: `${rules} peers`, path, message })];
      });
    }),
  );
  return (await Promise.all(observations)).flat();
}

/** The NetworkPolicies that go, while their pods stay and no other policy of the Application limits them. */
export async function removedPolicies(pair: Pair, app: TouchedApp, change: Change): Promise<Observation[]> {
  const { base, head, before, after } = app;
  const unguarded = before.filter((policy) => {
    if (!isPolicy(policy) || byId(after).has(policy.id)) return false;
    const hadWorkloads = workloadsSelectedBy(policy, before).length > 0;
    const workloads = workloadsSelectedBy(policy, after);
    if (hadWorkloads && workloads.length === 0) return false;
    const selectsAsMuch = (other: Resource): boolean =>
      other.namespace === policy.namespace &&
      (isEmptySelector(selectorOf(other)) ||
        isEqual(selectorOf(other), selectorOf(policy)) ||
        (hadWorkloads && workloads.every((workload) => workloadsSelectedBy(other, [workload]).length > 0)));
    const others = after.filter((other) => isPolicy(other) && selectsAsMuch(other));
    return DIRECTIONS.some((each) => limits(policy, each) && !others.some((other) => limits(other, each)));
  });
  if (!base || unguarded.length === 0) return [];
  const { objects } = await fatesOf(pair, change);
  return unguarded
    .filter(({ id }) => !["moved", "left-behind"].includes(objects.get(id)?.type ?? ""))
    .map((policy) => ({
      rule: "exposure-widens",
      severity: "warning",
      message: sentences(
        `${describe(policy)} is removed, and no other policy of this Application takes its place`,
        "Restore it, unless its pods are meant to be open",
      ),
      identity: `${policy.id} removed`,
      owner: head,
      subject: { removed: base, resource: policy },
    }));
}

function isPolicy(resource: Resource): boolean {
  return kindKey(resource) === "networking.k8s.io/NetworkPolicy";
}

function selectorOf({ object }: Resource): Json | undefined {
  return valueAt(object, "spec", "podSelector");
}

function workloadsSelectedBy(policy: Resource, resources: readonly Resource[]): Resource[] {
  return resources.filter(({ namespace, object }) => {
    const pod = namespace === policy.namespace && podTemplateOf(object);
    return pod && matchesSelector(objectAt(selectorOf(policy)), stringsAt(pod.template, "metadata", "labels"));
  });
}

function isEmptySelector(selector: Json | undefined): boolean {
  return scalarsIn(selector).every(({ value }) => value === null);
}

/** With no `policyTypes`, a policy limits ingress, and egress only if it has rules for that. */
function limits({ object }: Resource, { type }: Direction): boolean {
  const types = listAt(object, "spec", "policyTypes");
  return types.length > 0 ? types.includes(type) : type === "Ingress" || listAt(object, "spec", "egress").length > 0;
}

function admitsAll(rule: Json, { peers }: Direction): boolean {
  const isEverywhere = (peer: Json): boolean =>
    EVERY_ADDRESS.includes(stringAt(peer, "ipBlock", "cidr") ?? "") ||
    (isObject(valueAt(peer, "namespaceSelector")) && isEmptySelector(peer));
  return listAt(rule, peers).length === 0 || listAt(rule, peers).some(isEverywhere);
}

/** Whether a rule opens every port, or one that only some peers could use before. Opening a new port is routine. */
function isNewlyOpen(rule: Json, before: readonly FoundField[], direction: Direction): boolean {
  if (!admitsAll(rule, direction)) return false;
  const portsOf = (each: Json): unknown[] => listAt(each, "ports").map((port) => valueAt(port, "port"));
  const wereOpen = before.filter(({ value }) => admitsAll(value, direction)).map(({ value }) => portsOf(value));
  if (wereOpen.some((ports) => ports.length === 0)) return false;
  const wasLimited = (port: unknown): boolean =>
    !wereOpen.flat().includes(port) && before.some(({ value }) => portsOf(value).includes(port));
  return portsOf(rule).length === 0 || portsOf(rule).some(wasLimited);
}
