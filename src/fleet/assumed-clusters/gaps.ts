import { clusterLines, type ClusterToList } from "../../applicationset/cluster-lines.ts";
import type { Requests } from "../../applicationset/generators/generator.ts";
import type { Selector } from "../../applicationset/selector.ts";
import type { AssumedCluster } from "../../model/assumed-cluster.ts";
import type { Assumption } from "../../model/assumption.ts";
import type { Gap } from "../../model/fleet.ts";
import { type Json, type JsonObject, listAt, objectAt, stringAt, valueAt } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import { listed } from "../../support/wording.ts";
import { type ClusterFacts, clusterWith, factsOf, labelsMatching, parametersNeeded, textsIn } from "./facts.ts";

// The messages for an ApplicationSet whose clusters are not known.

type Described = { readonly facts: ClusterFacts; readonly needs: readonly string[] };

const READS_CLUSTER = /\.(?:name|nameNormalized|server|metadata|clusters)\b/;
const COMPUTES = /\b(?:if|with|range|ternary|split\w*|regex\w+|trim[A-Z]\w+|replace|substr|trunc)\b|:=/;

export function unknownClustersGap(clusters: readonly ClusterToList[], reads: Gap["reads"]): Gap {
  return {
    message: "Its cluster generator selects from Argo CD's clusters, and neither git nor the config lists them.",
    remedy: `List them all in .wetdiff.yaml, or only in-cluster if there is no other:\n${clusterLines(clusters)}`,
    reads,
  };
}

export function editedSelectorGap(clusters: readonly ClusterToList[]): Gap {
  return {
    ...unknownClustersGap(clusters, []),
    message: "Its cluster selector is edited, and which clusters gain or lose its Applications is unknown.",
  };
}

/** One for each merge element that names a cluster which is not known. */
export function elementGaps({ unmatched }: Requests, read: readonly string[]): Gap[] {
  const gaps = unmatched.flatMap(({ selector, keys }) => {
    const [key, value] = Object.entries(keys).find(([name]) => !name.startsWith("metadata.")) ?? [];
    if (key === undefined) return [];
    const config = clusterLines([withPlaceholders(selectedBy(selector, read, factsOf(keys)))]);
    return {
      message: `Its merge generator has an element with ${key} "${value}", which matches no known cluster.`,
      remedy: `If Argo CD has that cluster, add it to .wetdiff.yaml:\n${config}`,
    };
  });
  return [...new Map(gaps.map((gap) => [gap.message, gap])).values()];
}

/**
 * The clusters to show in the config lines that the report suggests. If none was inferred, an example for each
 * selector.
 */
export function toList(
  clusters: readonly Described[],
  { selections }: Requests,
  read: readonly string[],
): ClusterToList[] {
  const described = clusters.length > 0 ? clusters : selections.map(({ selector }) => selectedBy(selector, read));
  // Of those with no name, one example for each set of keys is enough.
  const examples = groupBy(
    described,
    ({ facts, needs }) => facts.name ?? String([...new Set([...needs, ...Object.keys(facts)])].sort()),
  );
  return [...examples.values()].flatMap(([first]) => (first ? withPlaceholders(first) : []));
}

export function assumptionOf(clusters: readonly AssumedCluster[], toPaste: readonly ClusterToList[]): Assumption {
  const names = (areStandIns: boolean): string[] =>
    clusters.filter(({ isStandIn }) => isStandIn === areStandIns).map(({ name }) => name);
  const [named, standIns] = [names(false), names(true)];
  const parts = [
    ...(named.length > 0 ? [`${listed(named)}, inferred from paths or merge elements`] : []),
    ...(standIns.length > 0 ? [`${listed(standIns)}, in place of whatever the selector matches`] : []),
  ];
  const evaluated = parts.join(", and for ") || "the known clusters only, which read the same files as any other";
  return {
    fact: "clusters",
    message: `Neither git nor the config lists the clusters that an ApplicationSet selects, so it was evaluated for ${evaluated}. To settle this, list every cluster of this Argo CD, with all its labels and annotations.`,
    config: clusterLines(toPaste),
  };
}

/** Whether a Go template branches on a cluster, or takes its name apart, to give a path. One expansion shows only one way. */
export function choosesPathsByCluster(spec: JsonObject): boolean {
  if (spec.goTemplate !== true) return false;
  const template = objectAt(spec, "template", "spec");
  const patch = stringAt(spec, "templatePatch") ?? "";
  const places = [template.source ?? [], listAt(template, "sources")]
    .flat()
    .flatMap((source) => [valueAt(source, "repoURL"), valueAt(source, "path"), valueAt(source, "helm", "valueFiles")]);
  const texts = [...places, /\b(?:path|valueFiles|components)"?:/.test(patch) ? patch : ""].flatMap(textsIn);
  const givesPath = (key: string): boolean =>
    key === "path" || key === "elementsYaml" || texts.some((text) => text.includes(`.${key}`));
  return [...texts, ...fieldsIn(spec.generators, givesPath)]
    .flatMap((text) => text.match(/\{\{[^]*?\}\}/g) ?? [])
    .some((action) => READS_CLUSTER.test(action) && COMPUTES.test(action));
}

/** The strings of the fields, at any depth, whose keys are wanted. */
function fieldsIn(value: Json | undefined, isWanted: (key: string) => boolean): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsIn(item, isWanted));
  return Object.entries(objectAt(value)).flatMap(([key, item]) =>
    typeof item === "string" && isWanted(key) ? item : fieldsIn(item, isWanted),
  );
}

function selectedBy(selector: Selector, read: readonly string[], facts: ClusterFacts = {}): Described {
  return { facts: { ...labelsMatching(selector, [])[0], ...facts }, needs: parametersNeeded(selector, read) };
}

function withPlaceholders({ facts, needs }: Described): ClusterToList {
  return clusterWith({ ...Object.fromEntries(needs.map((key) => [key, "VALUE"])), ...facts });
}
