import { isBuiltInGroup } from "../../kubernetes/built-in-kinds.ts";
import { podTemplateOf } from "../../kubernetes/pod-spec.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import type { App, Resource } from "../../model/fleet.ts";
import type { Subject } from "../../model/subject.ts";
import { byId, pairOf, type RenderedPair, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { isEqual, stringAt, stringsAt } from "../../support/json.ts";
import { likelyMeant } from "../../support/misspelling.ts";
import { type Indexer, indexOfApp, searchApps, searchTermsFor, wholeCluster } from "../../sync/cluster/search.ts";
import { kindKey } from "../../sync/submissions.ts";
import { type TouchedApp, warnOf } from "../hazards.ts";
import type { ChangeContext, Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

type Labels = Record<string, string>;

/** Controllers put these on pods, so no template has them. */
const RUNTIME_LABEL =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(rollouts-)?pod-template-hash|controller-revision-hash)$/;
/** These change with every release, and no other Application's Service could keep up with them. */
export const RELEASE_LABEL = /version|chart|checksum|hash|revision|commit|sha|tag/i;

/** Where a kind keeps the labels of the pods that it is for. */
const SELECTOR_FIELDS = new Map([
  ["/Service", ["spec", "selector"]],
  ["networking.k8s.io/NetworkPolicy", ["spec", "podSelector", "matchLabels"]],
  ["policy/PodDisruptionBudget", ["spec", "selector", "matchLabels"]],
]);

const PODS_BY_LABEL: Indexer<Resource> = (resources) =>
  resources.flatMap((resource) => keysOf(resource, podLabelsOf(resource)).map((key) => [key, resource]));
const SERVICES_BY_LABEL: Indexer<Resource> = (resources) =>
  resources.flatMap((resource) => keysOf(resource, selectorOf(resource)).map((key) => [key, resource]));

/** The Services that selected pods at base and select none at head, through this Application's change. */
export async function servicesWithoutPods(sides: RenderedPair, context: ChangeContext): Promise<Observation[]> {
  const { base, head, before, after } = sides;
  const suspects = new Map<Resource, App>();
  for (const earlier of before) {
    const later = byId(after).get(earlier.id);
    if (later?.object === earlier.object) continue;
    if (later && !isEqual(selectorOf(earlier), selectorOf(later))) suspects.set(later, head);
    const kept = later ? podLabelsOf(later) : {};
    for (const [label, value] of Object.entries(podLabelsOf(earlier))) {
      if (kept[label] === value) continue;
      for (const { app, value: service } of await lookUp(SERVICES_BY_LABEL, head, {
        near: earlier,
        label,
        value,
        ownOnly: RELEASE_LABEL.test(label),
      }))
        suspects.set(service, app);
    }
  }

  // An operator's custom resource may have taken the place of a workload, with pods that git does not show.
  const hasOperator =
    suspects.size > 0 && after.some(({ id, group }) => !isBuiltInGroup(group) && !byId(before).has(id));
  const observations = [...suspects].map(async ([service, app]): Promise<Observation[]> => {
    const selector = selectorOf(service);
    if (Object.keys(selector).length === 0 || (await workloadOf(service, app))) return [];
    const earlierApp = app === head ? base : pairOf(app, context.change)?.base;
    const earlier = byId((await resourcesOf(earlierApp)) ?? []).get(service.id);
    const former = earlierApp && earlier && (await workloadOf(earlier, earlierApp));
    if (!earlier || !former) return [];
    const message = sentences(
      `${describe(service)} selected the pods of ${describe(former)}, and now selects none, so its traffic stops`,
      `Make its selector (${Object.entries(selector)
        .map(([label, value]) => `${label}=${value}`)
        .join(",")}) and the pods' labels agree`,
    );
    const severity = hasOperator ? "warning" : "error";
    return [
      {
        rule: "broken-reference",
        severity,
        message,
        identity: `${service.id} selector`,
        owner: app,
        subject: causeOf({ service, earlier, former, app }, sides),
      },
    ];
  });
  return (await Promise.all(observations)).flat();
}

/** New selectors that match no pods, and miss a workload of their own Application by one label that is nearly right. */
export async function selectorsThatJustMiss({ head, after, touched }: TouchedApp): Promise<Observation[]> {
  const observations = touched.map(async ({ resource, earlier }) => {
    const selector = podSelectorOf(resource);
    if (isEqual(selector, earlier ? podSelectorOf(earlier) : {}) || Object.keys(selector).length === 0) return [];
    const workloads = after.filter(({ namespace }) => namespace === resource.namespace);
    const [miss] = workloads.flatMap((workload) => nearMissOf(selector, workload) ?? []);
    if (!miss || (await workloadOf(resource, head, selector))) return [];
    const message = sentences(
      `${describe(resource)} selects no pods: it asks for ${miss.wanted}, and those of ${describe(miss.workload)} have ${miss.found}`,
      "Make its selector and the pods' labels agree",
    );
    const path = SELECTOR_FIELDS.get(kindKey(resource)) ?? [];
    return [warnOf("broken-reference", head, resource, { key: "selector", path, message })];
  });
  return (await Promise.all(observations)).flat();
}

function nearMissOf(
  selector: Labels,
  workload: Resource,
): { workload: Resource; wanted: string; found: string } | undefined {
  const labels = podLabelsOf(workload);
  const [unmet, another] = Object.entries(selector).filter(([label, value]) => labels[label] !== value);
  if (!unmet || another) return undefined;
  const [label, value] = unmet;
  const actual = labels[label];
  // A longer name alone may be another workload's. Beside labels that do match, it is likely this one's.
  const isLonger = Object.keys(selector).length > 1 && actual?.startsWith(`${value}-`);
  const isNearValue = actual !== undefined && (isLonger || likelyMeant(value, [actual]));
  const key = isNearValue
    ? label
    : likelyMeant(
        label,
        Object.keys(labels).filter((each) => labels[each] === value),
      );
  return key ? { workload, wanted: `${label}=${value}`, found: `${key}=${labels[key]}` } : undefined;
}

function causeOf(
  { service, earlier, former, app }: { service: Resource; earlier: Resource; former: Resource; app: App },
  { base, head, after }: RenderedPair,
): Subject {
  const wanted = Object.entries(selectorOf(service));
  const edited = wanted.find(([label, value]) => selectorOf(earlier)[label] !== value);
  if (edited) return { app, resource: service, path: ["spec", "selector", edited[0]] };
  const workload = byId(after).get(former.id);
  if (!workload) return { removed: base, resource: former };
  const [label = ""] = wanted.find(([name, value]) => podLabelsOf(workload)[name] !== value) ?? [];
  return {
    app: head,
    resource: workload,
    path: [...(podTemplateOf(workload.object)?.path ?? []), "metadata", "labels", label],
  };
}

/** A workload whose pods an object selects: of its own Application if possible, which saves asking the others. */
export async function workloadOf(near: Resource, app: App, selector = selectorOf(near)): Promise<Resource | undefined> {
  for (const ownOnly of [true, false]) {
    const byLabel = await Promise.all(
      Object.entries(selector).map(([label, value]) => lookUp(PODS_BY_LABEL, app, { near, label, value, ownOnly })),
    );
    const [fewest = []] = byLabel.sort((a, b) => a.length - b.length);
    const found = fewest.find(({ value }) => matchesSelector({ matchLabels: selector }, podLabelsOf(value)));
    if (found) return found.value;
  }
  return undefined;
}

async function lookUp(
  indexer: Indexer<Resource>,
  app: App,
  { near, label, value, ownOnly }: { near: Resource; label: string; value: string; ownOnly: boolean },
): Promise<{ app: App; value: Resource }[]> {
  const [key = ""] = keysOf(near, { [label]: value });
  const own = ((await indexOfApp(app, indexer)).get(key) ?? []).map((resource) => ({ app, value: resource }));
  if (ownOnly) return own;
  const terms = searchTermsFor({ namespace: near.namespace, kind: "", name: value });
  const hits = await searchApps(wholeCluster(app.instance, app.cluster.id), app, { indexer, key, terms });
  return [...own, ...hits.filter((hit) => hit.app !== app)];
}

function keysOf({ namespace }: Resource, labels: Labels): string[] {
  return Object.entries(labels).map(([label, value]) => `${namespace} ${label}=${value}`);
}

function podLabelsOf({ object, hooks }: Resource): Labels {
  return hooks.length > 0 ? {} : stringsAt(podTemplateOf(object)?.template, "metadata", "labels");
}

function selectorOf(resource: Resource): Labels {
  return resource.kind === "Service" ? podSelectorOf(resource) : {};
}

function podSelectorOf(resource: Resource): Labels {
  const { object } = resource;
  const path = SELECTOR_FIELDS.get(kindKey(resource));
  if (!path || stringAt(object, "spec", "type") === "ExternalName") return {};
  return Object.fromEntries(Object.entries(stringsAt(object, ...path)).filter(([label]) => !RUNTIME_LABEL.test(label)));
}
