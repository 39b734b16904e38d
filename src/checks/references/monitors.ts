import { containersOf, podTemplateOf } from "../../kubernetes/pod-spec.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt } from "../../support/fields.ts";
import { isEqual, listAt, objectAt, stringsAt, stringsIn, valueAt } from "../../support/json.ts";
import { type Indexer, indexOfApp, searchApps, searchTermsFor, wholeCluster } from "../../sync/cluster/search.ts";
import { kindKey } from "../../sync/submissions.ts";
import type { TouchedApp } from "../hazards.ts";
import type { ChangeContext, Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { RELEASE_LABEL } from "./selectors.ts";

// The Prometheus Operator's ServiceMonitors and PodMonitors. One that finds nothing to scrape reports no error.

const ENDPOINT_PORTS = new Map([
  ["monitoring.coreos.com/ServiceMonitor", "spec.endpoints.*.port"],
  ["monitoring.coreos.com/PodMonitor", "spec.podMetricsEndpoints.*.port"],
]);

/** A Service or a workload, as a monitor sees it. */
interface Target {
  readonly resource: Resource;
  readonly monitorKind: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly ports: readonly string[];
}

const MONITORS_BY_KIND: Indexer<Resource> = (resources) => resources.filter(isMonitor).map((each) => [each.kind, each]);
const TARGETS_BY_MONITOR_KIND: Indexer<Target> = (resources) =>
  resources.flatMap((resource) => targetOf(resource) ?? []).map((target) => [target.monitorKind, target]);

/** The monitors that scraped something of this Application and now scrape nothing, and new ones with a wrong port. */
export async function monitorsWithoutTargets(app: TouchedApp, context: ChangeContext): Promise<Observation[]> {
  const { head, before, after, touched } = app;
  const suspects = new Map(touched.flatMap(({ resource }) => (isMonitor(resource) ? [[resource, head]] : [])));
  for (const earlier of before.filter(({ id, object }) => byId(after).get(id)?.object !== object)) {
    for (const [monitor, owner] of await monitorsAtRisk(earlier, app)) suspects.set(monitor, owner);
  }
  const observations = [...suspects].map(async ([monitor, owner]): Promise<Observation[]> => {
    const ownTargets = (await indexOfApp(head, TARGETS_BY_MONITOR_KIND)).get(monitor.kind) ?? [];
    if (ownTargets.some((target) => scrapes(monitor, target))) return [];
    const earlier = byId((await resourcesOf(pairOf(owner, context.change)?.base)) ?? []).get(monitor.id);
    const former = earlier && before.map(targetOf).find((target) => target && scrapes(earlier, target));
    const selected = ownTargets.find((target) => selects(monitor, target));
    if ((earlier ? !former : !selected) || (await scrapesElsewhere(monitor, owner))) return [];

    const message = selected
      ? sentences(
          `${describe(monitor)} scrapes the port ${portsOf(monitor)[0]}, which ${describe(selected.resource)} does not have, so it gets no metrics`,
          "Make the two port names agree",
        )
      : sentences(
          `${describe(monitor)} selected ${former && describe(former.resource)}, and now selects nothing, so its metrics stop`,
          "Make its selector and the labels agree",
        );
    const edited = former && isEqual(earlier.object, monitor.object) && byId(after).get(former.resource.id);
    const subject = edited
      ? { app: head, resource: edited, path: [] }
      : { app: owner, resource: monitor, path: selected ? ["spec"] : ["spec", "selector"] };
    const identity = `${monitor.id} selector`;
    return [{ rule: "broken-reference", severity: "warning", message, identity, owner, subject }];
  });
  return (await Promise.all(observations)).flat();
}

/** The monitors that scraped an object which the change edits or removes. Others' are sought only if it loses a label or a port. */
async function monitorsAtRisk(earlier: Resource, { head, after }: TouchedApp): Promise<[Resource, App][]> {
  const target = targetOf(earlier);
  if (!target) return [];
  const later = byId(after).get(earlier.id);
  const kept = later && targetOf(later);
  const labels = Object.entries(target.labels).filter(([label]) => !RELEASE_LABEL.test(label));
  const losesPort = target.ports.some((port) => !kept?.ports.includes(port));
  const lost = labels.filter(([label, value]) => losesPort || kept?.labels[label] !== value);
  const key = target.monitorKind;
  const searches = lost.map(([, name]) => {
    const terms = [key, ...searchTermsFor({ namespace: earlier.namespace, kind: "", name })];
    return searchApps(wholeCluster(head.instance, head.cluster.id), head, { indexer: MONITORS_BY_KIND, key, terms });
  });
  const own = ((await indexOfApp(head, MONITORS_BY_KIND)).get(key) ?? []).map((value) => ({ app: head, value }));
  return [...own, ...(await Promise.all(searches)).flat()]
    .filter(({ value }) => scrapes(value, target))
    .map(({ app, value }) => [value, app]);
}

async function scrapesElsewhere(monitor: Resource, owner: App): Promise<boolean> {
  const name = Object.values(stringsAt(monitor.object, "spec", "selector", "matchLabels")).join(" ");
  const terms = searchTermsFor({ namespace: "", kind: "", name });
  const query = { indexer: TARGETS_BY_MONITOR_KIND, key: monitor.kind, terms };
  const hits = await searchApps(wholeCluster(owner.instance, owner.cluster.id), owner, query);
  return hits.some(({ value }) => scrapes(monitor, value));
}

function scrapes(monitor: Resource, target: Target): boolean {
  const ports = portsOf(monitor);
  return selects(monitor, target) && (ports.length === 0 || ports.some((port) => target.ports.includes(port)));
}

function selects({ kind, namespace, object }: Resource, { monitorKind, resource, labels }: Target): boolean {
  const named = listAt(object, "spec", "namespaceSelector", "matchNames");
  const isInReach =
    valueAt(object, "spec", "namespaceSelector", "any") === true ||
    (named.length > 0 ? named : [namespace]).includes(resource.namespace);
  return kind === monitorKind && isInReach && matchesSelector(objectAt(object, "spec", "selector"), labels);
}

function portsOf(monitor: Resource): string[] {
  return stringsIn(fieldsAt(monitor.object, ENDPOINT_PORTS.get(kindKey(monitor)) ?? "").map(({ value }) => value));
}

function isMonitor(resource: Resource): boolean {
  return ENDPOINT_PORTS.has(kindKey(resource));
}

function targetOf(resource: Resource): Target | undefined {
  const { object } = resource;
  const isService = kindKey(resource) === "/Service";
  const labelled = isService ? object : podTemplateOf(object)?.template;
  if (!labelled || resource.hooks.length > 0) return undefined;
  const places = isService ? [["spec"]] : containersOf(object).map(({ path }) => path);
  return {
    resource,
    monitorKind: isService ? "ServiceMonitor" : "PodMonitor",
    labels: stringsAt(labelled, "metadata", "labels"),
    ports: stringsIn(places.flatMap((path) => fieldsAt(object, "ports.*.name", path)).map(({ value }) => value)),
  };
}
