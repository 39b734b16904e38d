import { isBuiltInGroup } from "../../kubernetes/built-in-kinds.ts";
import { podTemplateOf } from "../../kubernetes/pod-spec.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import type { App, Resource } from "../../model/fleet.ts";
import type { Subject } from "../../model/subject.ts";
import { byId, pairOf, type RenderedPair, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { isEqual, stringAt, stringsAt } from "../../support/json.ts";
import { type Indexer, indexOfApp, searchApps, searchTermsFor, wholeCluster } from "../../sync/cluster/search.ts";
import type { ChangeContext, Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

type Labels = Record<string, string>;

/** Controllers put these on pods, so no template has them. */
const RUNTIME_LABEL =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(rollouts-)?pod-template-hash|controller-revision-hash)$/;
/** These change with every release, and no other Application's Service could keep up with them. */
export const RELEASE_LABEL = /version|chart|checksum|hash|revision|commit|sha|tag/i;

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

/** A workload whose pods the Service selects: of its own Application if possible, which saves asking the others. */
async function workloadOf(service: Resource, app: App): Promise<Resource | undefined> {
  const selector = selectorOf(service);
  for (const ownOnly of [true, false]) {
    const byLabel = await Promise.all(
      Object.entries(selector).map(([label, value]) =>
        lookUp(PODS_BY_LABEL, app, { near: service, label, value, ownOnly }),
      ),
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

function selectorOf({ group, kind, object }: Resource): Labels {
  if (group !== "" || kind !== "Service" || stringAt(object, "spec", "type") === "ExternalName") return {};
  return Object.fromEntries(
    Object.entries(stringsAt(object, "spec", "selector")).filter(([label]) => !RUNTIME_LABEL.test(label)),
  );
}
