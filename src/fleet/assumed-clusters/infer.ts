import type { ClusterSelection, Requests } from "../../applicationset/generators/generator.ts";
import type { Selector } from "../../applicationset/selector.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import type { NamedPath } from "../../render/named-paths.ts";
import type { Side } from "../../sides/side.ts";
import { isEqual, toJsonText } from "../../support/json.ts";
import {
  agree,
  type ClusterFacts,
  clusterWith,
  factsMatching,
  factsOf,
  LABEL,
  labelsMatching,
  parametersNeeded,
  shortName,
} from "./facts.ts";
import { type ExpandWith, type PathPattern, probe, type Probe } from "./probe.ts";

/** A cluster, as far as git tells of it. */
export interface InferredCluster {
  /** `facts.name`, or else a stand-in's. */
  readonly name: string;
  readonly facts: ClusterFacts;
  /** The labels and annotations that it must have, whether or not `facts` has them. */
  readonly needs: readonly string[];
  readonly namedBy: readonly string[];
  /** Only the head tells of it. */
  readonly isNew?: boolean;
}

export interface Inference {
  readonly clusters: readonly InferredCluster[];
  /** The paths of this repository that fit the template, each of which some cluster may read. */
  readonly matched: readonly string[];
  /** Where no cluster could be inferred: what is known of one, and the globs that it may read (undefined if unknown). */
  readonly failures: readonly (Pick<InferredCluster, "facts" | "needs"> & Pick<Probe, "reads">)[];
  readonly passesParameters: boolean;
}

export interface InferOptions {
  readonly side: Side;
  readonly expandWith: ExpandWith;
  /** The labels and annotations that the set reads. */
  readonly read: readonly string[];
  /** The paths that the Applications of known clusters read. A made-up cluster is needed only if it reads others. */
  readonly evaluated: readonly NamedPath[];
  /** The other side's clusters, whose labels are kept where the files leave a choice. */
  readonly earlier: readonly InferredCluster[];
}

/** The clusters that one selector matches, and that have these facts. */
interface SelectedClusters {
  readonly selector: Selector;
  readonly facts: ClusterFacts;
}

interface Found {
  facts: ClusterFacts;
  readonly namedBy: string[];
}

/** Infers a set's clusters from its selectors, its merge elements, and the files that its paths match. */
export async function inferClusters(requests: Requests, options: InferOptions): Promise<Inference> {
  const groups = groupsOf(requests, options.read);
  const results = await Promise.all(groups.map((group) => inferGroup(group, options)));
  const selected = groups.filter(({ facts }) => facts.name === undefined);
  const isCommon = (key: string, value: string): boolean => selected.every(({ facts }) => facts[key] === value);
  const clusters = new Map<string, InferredCluster>();
  for (const cluster of results.flatMap(({ found }) => found)) {
    const name = cluster.facts.name ?? standInName(cluster, isCommon);
    if (!clusters.has(name)) clusters.set(name, { ...cluster, name });
  }
  return {
    clusters: [...clusters.values()],
    matched: [...new Set(results.flatMap(({ matched }) => matched))],
    failures: results.flatMap(({ failures }) => failures),
    passesParameters: results.some(({ passesParameters }) => passesParameters),
  };
}

function groupsOf({ selections, unmatched }: Requests, read: readonly string[]): SelectedClusters[] {
  const wanted = [
    ...unmatched.map(({ selector, keys }) => ({ selector, facts: factsOf(keys) })),
    ...selections.flatMap((selection) =>
      factsMatching(selection.postSelectors).map((facts) => ({
        selector: effectiveSelector(selection, selections),
        facts,
      })),
    ),
  ];
  const groups = wanted.flatMap(({ selector, facts }): SelectedClusters[] => {
    const choices = labelsMatching(selector, read).filter((labels) => agree(labels, facts));
    return choices.map((labels) => ({ selector, facts: { ...labels, ...facts } }));
  });
  return [...new Map(groups.map((group) => [toJsonText(group), group])).values()];
}

/** A merge's later generator overrides only those clusters that its first one selects too. */
function effectiveSelector({ selector, path }: ClusterSelection, all: readonly ClusterSelection[]): Selector {
  const at = path.findLastIndex((step, index) => step === "merge" && path[index + 2] !== 0);
  const start = [...path.slice(0, at + 2), 0];
  const first = at < 0 ? undefined : all.find((other) => isEqual(other.path.slice(0, start.length), start))?.selector;
  if (!first) return selector;
  return {
    matchLabels: { ...first.matchLabels, ...selector.matchLabels },
    matchExpressions: [...(first.matchExpressions ?? []), ...(selector.matchExpressions ?? [])],
  };
}

async function inferGroup(
  { selector, facts }: SelectedClusters,
  options: InferOptions,
): Promise<Omit<Inference, "clusters"> & { found: Omit<InferredCluster, "name">[] }> {
  const needs = parametersNeeded(selector, options.read);
  const result = {
    found: [] as Omit<InferredCluster, "name">[],
    matched: [] as string[],
    failures: [] as Inference["failures"][number][],
    passesParameters: false,
  };
  const unknownIn = (known: ClusterFacts): string[] => ["name", ...needs].filter((key) => known[key] === undefined);
  const isSelected = (known: ClusterFacts): boolean =>
    matchesSelector(
      { matchExpressions: (selector.matchExpressions ?? []).filter(({ operator }) => operator === "NotIn") },
      clusterWith(known).labels,
    );
  const selectable = (patterns: readonly PathPattern[]): PathPattern[] =>
    patterns.map((pattern) => ({ ...pattern, matches: pattern.matches.filter((match) => isSelected(match.facts)) }));

  async function complete(start: Found): Promise<void> {
    const unknown = unknownIn(start.facts);
    if (unknown.length === 0) return void result.found.push({ ...start, needs });
    const probed = await probe(start.facts, unknown, options);
    const known = { ...start, facts: { ...start.facts, ...probed.facts } };
    const fail = (): void => void result.failures.push({ facts: start.facts, needs, reads: probed.reads });
    if (!probed.isEvaluable) return fail();

    // What a git generator finds for a cluster settles that cluster's parameters, and only then is the template seen.
    for (const each of clustersNamedBy(selectable(probed.searched), known, options.earlier)) await complete(each);
    if (!probed.reads && probed.searched.length > 0) return;
    if (!probed.reads) fail();

    const patterns = selectable(probed.patterns);
    const found = clustersNamedBy(patterns, known, options.earlier);
    const needsFiles = patterns.some(({ isRequired }) => isRequired);
    if (needsFiles && found.length === 0) fail();
    const namesNewPaths = probed.paths.some((path) => !options.evaluated.some((other) => isEqual(path, other)));
    if (!needsFiles && (namesNewPaths || options.evaluated.length === 0 || facts.name !== undefined)) found.push(known);
    for (const each of found) result.found.push({ ...each, needs });
    for (const { isLocal, matches } of patterns) if (isLocal) for (const { path } of matches) result.matched.push(path);
    result.passesParameters ||= probed.passesParameters;
  }

  await complete({ facts, namedBy: [] });
  return result;
}

/**
 * The fewest clusters that between them read every matched path. Which environment's files go with which cluster is a
 * guess.
 */
function clustersNamedBy(patterns: readonly PathPattern[], start: Found, earlier: readonly InferredCluster[]): Found[] {
  const weight = ({ matches: [first] }: PathPattern): number =>
    Object.keys(first?.facts ?? {}).length + (first?.facts.name === undefined ? 0 : 100);
  const ordered = patterns.toSorted((a, b) => weight(b) - weight(a));
  const all = ordered.flatMap(({ matches }) => matches);
  // Beside `envs/{{env}}`, the template may name `envs/default` for every cluster. That is then no environment.
  const vaguest = new Map(all.map((match) => [match.path, match]));
  const found: Found[] = [];
  for (const { path, facts } of all) {
    if (Object.keys(vaguest.get(path)?.facts ?? {}).length < Object.keys(facts).length) continue;
    const readers = found.filter((cluster) => includes(cluster.facts, facts));
    if (readers.length > 0) {
      for (const reader of readers) reader.namedBy.push(path);
      continue;
    }
    const cluster: Found = { facts: { ...start.facts, ...facts }, namedBy: [...start.namedBy, path] };
    const before = earlier.find(({ name }) => name === cluster.facts.name)?.facts ?? {};
    const words = `-${cluster.facts.name}-`;
    for (const { matches, isRequired } of ordered) {
      const fitting = matches.filter(
        (match) => match.facts.name === (match.facts.name && cluster.facts.name) && agree(match.facts, cluster.facts),
      );
      const chosen =
        fitting.find((match) => includes(before, match.facts)) ??
        fitting.find((match) => Object.values(match.facts).every((value) => words.includes(`-${value}-`))) ??
        (isRequired ? fitting[0] : undefined);
      cluster.facts = { ...cluster.facts, ...chosen?.facts };
    }
    found.push(cluster);
  }
  return found;
}

function includes(whole: ClusterFacts, part: ClusterFacts): boolean {
  return Object.entries(part).every(([key, value]) => whole[key] === value);
}

/** `any-cluster`, or `any-prod` where the set has others to tell it from. An edit of a sole selector keeps the name. */
function standInName(
  { facts, namedBy }: Omit<InferredCluster, "name">,
  isCommon: (key: string, value: string) => boolean,
): string {
  const words = Object.entries(facts)
    .filter(([key, value]) => !isCommon(key, value))
    .filter(([key, value]) => key.startsWith(LABEL) || key === "server" || namedBy.some((path) => path.includes(value)))
    .map(([key, value]) => shortName(value === "true" ? key : value));
  return `any-${words.filter(Boolean).join("-") || "cluster"}`;
}
