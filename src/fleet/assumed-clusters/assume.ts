import { clusterLines, type ClusterToList } from "../../applicationset/cluster-lines.ts";
import type { Expansion } from "../../applicationset/expand.ts";
import { IN_CLUSTER } from "../../argocd/clusters.ts";
import type { Cluster } from "../../model/argocd.ts";
import type { AssumedCluster } from "../../model/assumed-cluster.ts";
import type { Gap } from "../../model/fleet.ts";
import { pathsNamedBy } from "../../render/named-paths.ts";
import type { Side } from "../../sides/side.ts";
import { type Fault, NotEvaluatedError, RefusedError } from "../../support/errors.ts";
import { type JsonObject, objectAt, stringAt, toJsonText } from "../../support/json.ts";
import { generatedNameOf, unreadAmong, withoutFolders } from "./applications.ts";
import { clusterWith, labelsMatching, parametersReadBy, shortName } from "./facts.ts";
import { choosesPathsByCluster, editedSelectorGap, elementGaps, toList, unknownClustersGap } from "./gaps.ts";
import { inferClusters, type InferredCluster } from "./infer.ts";
import { sourcesIn } from "./paths.ts";
import type { ExpandWith } from "./probe.ts";

/** What one side assumed for a set. The other side assumes the same, so that no inference shows as a change. */
export interface AssumedForSet {
  /** Empty when the set does not expand for them. */
  readonly inferred: readonly InferredCluster[];
  readonly clusters: readonly AssumedCluster[];
  /** The names of the Applications that were left out, since their folders do not exist. */
  readonly omitted: ReadonlySet<string>;
  /** The merge elements that match no known cluster. */
  readonly elements: ReadonlySet<string>;
  /** As JSON, each once. */
  readonly selectors: readonly string[];
  /** The set expands only if the local cluster has a Secret, so it is taken to have one. */
  readonly omitsLocalCluster: boolean;
  /** It does not expand for the inferred clusters, so nothing is assumed. */
  readonly hasFailed: boolean;
  /** Whether a cluster's name, labels or annotations reach the renderer. */
  readonly passesParameters: boolean;
  /** The clusters to show in the config lines that the report suggests. */
  readonly toList: readonly ClusterToList[];
}

export interface AssumeOptions {
  readonly side: Side;
  readonly namespace: string;
  readonly known: readonly Cluster[];
  readonly expandWith: ExpandWith;
  readonly end: "base" | "head";
  readonly other: AssumedForSet | undefined;
}

export type AssumedExpansion = Expansion & { readonly assumed?: AssumedForSet };

/** Expands a set for the clusters that can be inferred. `plain` is its expansion for the known ones. */
export async function assumeClusters(
  set: JsonObject,
  plain: Expansion,
  options: AssumeOptions,
): Promise<AssumedExpansion> {
  const { side, known, expandWith, end, other } = options;
  const mayOmitLocal = end === "base" || other?.omitsLocalCluster === true;
  const omitsLocalCluster = mayOmitLocal && (plain.fault instanceof RefusedError || other?.omitsLocalCluster === true);
  const start = omitsLocalCluster ? await expandWith([], { omitsLocalCluster }) : plain;
  if (start.fault) return plain;

  const spec = objectAt(set, "spec");
  const read = parametersReadBy(spec);
  const evaluated = start.applications
    .filter(({ cluster }) => cluster !== undefined)
    .flatMap(({ object }) => pathsNamedBy(sourcesIn(object)));
  const inference = await inferClusters(start.requests, {
    side,
    expandWith,
    read,
    evaluated,
    earlier: other?.inferred ?? [],
  });
  const selectors = [...new Set(start.requests.selections.map(({ selector }) => toJsonText(selector)))];
  const [selected] = selectors.length === 1 && other?.selectors.length === 1 ? start.requests.selections : [];
  const before = end === "head" ? other : undefined;
  const isNew = (name: string): boolean => before?.inferred.every((cluster) => cluster.name !== name) === true;
  const own = inference.clusters.map((cluster) => ({ ...cluster, isNew: isNew(cluster.name) }));
  const taken = new Set([IN_CLUSTER, ...known].map(({ name }) => name));
  const inferred = joinSides(own, other?.inferred ?? [], {
    read,
    labels: selected ? labelsMatching(selected.selector, [])[0] : undefined,
  }).filter(({ name }) => !taken.has(name));
  const clusters = inferred.map(withMadeUpValues);

  const elements = elementGaps(start.requests, read);
  const assumed: AssumedForSet = {
    inferred,
    clusters,
    omitted: new Set(),
    elements: new Set(elements.map(({ message }) => message)),
    selectors,
    omitsLocalCluster,
    hasFailed: false,
    passesParameters: inference.passesParameters,
    toList: toList([...inferred, ...inference.failures], start.requests, read),
  };
  const expansion = clusters.length > 0 ? await expandWith(clusters, { omitsLocalCluster }) : start;
  // The base is live, so if it fails the assumption is wrong. The same may hold of a set that the change adds.
  const isRefuted = expansion.fault && (end === "base" || (!before && !isCertain(expansion.fault, clusters)));
  if (isRefuted || before?.hasFailed) {
    const gaps = [...plain.gaps, unknownClustersGap(assumed.toList, undefined)];
    return { ...plain, gaps, assumed: { ...assumed, inferred: [], clusters: [], hasFailed: true } };
  }
  if (expansion.fault) return { ...expansion, fault: attributed(expansion.fault, assumed), assumed };

  const omitted = await withoutFolders(expansion.applications, clusters, options);
  const applications = expansion.applications.filter((application) => !omitted.has(application));
  const isUsed = ({ name }: { name: string }): boolean =>
    applications.some(({ cluster }) => cluster === name) || ![...omitted].some(({ cluster }) => cluster === name);

  const unknown = [
    ...inference.failures.map(({ reads }) => (reads && deploysToArgoCd(spec, options.namespace) ? ["**"] : reads)),
    ...(choosesPathsByCluster(spec) ? [undefined] : []),
    ...[unreadAmong(inference.matched, applications)].filter((paths) => paths.length > 0),
  ];
  const reads = unknown.includes(undefined) ? undefined : [...new Set(unknown.flatMap((globs) => globs ?? []))];
  const gaps: Gap[] = [
    ...expansion.gaps,
    ...(unknown.length > 0 ? [unknownClustersGap(assumed.toList, reads)] : []),
    // A mistyped name in a new element overrides nothing in the cluster.
    ...elements
      .filter(({ message }) => before?.elements.has(message) === false)
      .map((gap) => ({ ...gap, reads: [], isUnlikely: true })),
    ...(before?.selectors.some((selector) => !selectors.includes(selector)) ? [editedSelectorGap(assumed.toList)] : []),
  ];
  return {
    ...expansion,
    applications,
    gaps,
    assumed: {
      ...assumed,
      inferred: inferred.filter(isUsed),
      clusters: clusters.filter(isUsed),
      omitted: new Set([...omitted].map(generatedNameOf)),
      toList: toList([...inferred.filter(isUsed), ...inference.failures], start.requests, read),
    },
  };
}

/** This side's clusters, and those that only the other has, with what this side's template and sole selector ask for. */
function joinSides(
  own: readonly InferredCluster[],
  others: readonly InferredCluster[],
  asked: { read: readonly string[]; labels: InferredCluster["facts"] | undefined },
): InferredCluster[] {
  const names = new Set(own.map(({ name }) => name));
  const carried = others
    .filter(({ name }) => !names.has(name))
    .map((cluster) => ({
      ...cluster,
      facts: { ...asked.labels, ...cluster.facts },
      needs: [...new Set([...cluster.needs, ...asked.read])],
    }));
  // In one order on both sides, which a `flatList` shows.
  return [...own, ...carried].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function withMadeUpValues({ name, facts, needs, namedBy, isNew = false }: InferredCluster): AssumedCluster {
  const values = needs.map((key) => [key, `unknown-${shortName(key)}`] as const);
  const madeUp = [["name", name], ["server", `https://${name}.invalid`], ...values].filter(
    ([key]) => facts[key] === undefined,
  );
  const all = { ...Object.fromEntries(madeUp), ...facts } as InferredCluster["facts"];
  return {
    ...clusterWith(all),
    name,
    server: all.server ?? "",
    isStandIn: facts.name === undefined && facts.server === undefined && namedBy.length === 0,
    isNew,
    namedBy,
    madeUp: madeUp.map(([, value]) => value),
  };
}

/** Whether the set fails like this whatever the cluster's values are. A template's function may refuse a made-up one. */
function isCertain(fault: Fault, clusters: readonly AssumedCluster[]): boolean {
  if (clusters.some(({ madeUp }) => madeUp.some((value) => fault.message.includes(value)))) return false;
  return !fault.message.includes("error calling");
}

/** A failure that a made-up value may have caused is not the author's, so it becomes "not evaluated". */
function attributed(fault: Fault, assumed: AssumedForSet): Fault {
  if (!(fault instanceof RefusedError) || isCertain(fault, assumed.clusters)) return fault;
  return new NotEvaluatedError(`It does not expand for a cluster with made-up values: ${fault.message}`, {
    reason: "clusters",
    remedy: `List the clusters in .wetdiff.yaml:\n${clusterLines(assumed.toList)}`,
  });
}

/** Such Applications probably hold further Applications, which may read anything. */
function deploysToArgoCd(spec: JsonObject, namespace: string): boolean {
  return stringAt(spec, "template", "spec", "destination", "namespace") === namespace;
}
