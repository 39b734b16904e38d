import type { Expansion } from "../../applicationset/expand.ts";
import type { Requests } from "../../applicationset/generators/generator.ts";
import { IN_CLUSTER } from "../../argocd/clusters.ts";
import type { Cluster } from "../../model/argocd.ts";
import type { AppSet, Instance } from "../../model/fleet.ts";
import { byId } from "../../queries/change.ts";
import { isEqual, type JsonObject, objectAt } from "../../support/json.ts";
import { assumeClusters, type AssumedForSet, type AssumeOptions } from "./assume.ts";
import { parametersReadBy } from "./facts.ts";
import { elementGaps, toList, unknownClustersGap } from "./gaps.ts";
import { readsOnUnmatchedClusters, withoutOthersClusters } from "./unmatched.ts";

// Clusters are often registered outside git. A set that selects such clusters is evaluated for inferred ones.

/** Asks `loadInstance` to infer clusters. */
export interface Assuming {
  readonly end: "base" | "head";
  /** The same instance on the other side, whose clusters this side must have too. */
  readonly other?: Promise<Instance>;
}

/** How much is known of the clusters of a set that has a cluster generator. */
export interface SetClusters {
  readonly areKnown: boolean;
  readonly assumed?: AssumedForSet;
}

interface Options extends Omit<AssumeOptions, "end" | "other"> {
  readonly id: string;
  /** The config lists the clusters. */
  readonly areListed: boolean;
  readonly assuming: Assuming | undefined;
}

const clustersBySet = new WeakMap<AppSet, SetClusters | undefined>();

/** Expands a set: for inferred clusters too if that is asked for and needed, else with a gap for what is unknown. */
export async function withUnknownClusters(
  set: JsonObject,
  { id, areListed, assuming, ...options }: Options,
): Promise<Expansion & { clusters?: SetClusters }> {
  const plain = await options.expandWith([]);
  const { requests } = plain;
  const ownGaps = plain.gaps.map((gap) => ({ ...gap, isUnlikely: areListed }));
  if (requests.selections.length === 0) return { ...plain, gaps: ownGaps };

  const counterpart = areListed ? undefined : byId((await assuming?.other)?.sets ?? []).get(id);
  const other = counterpart && clustersBySet.get(counterpart);
  // The base decides, so that a change cannot turn a set's deleted Applications into unknown ones.
  const areKnown = areListed || (other?.areKnown ?? selectsClustersInGit(requests, options.known));
  if (assuming && !areKnown) {
    const { assumed, ...expansion } = await assumeClusters(set, plain, {
      ...options,
      end: assuming.end,
      other: other?.assumed,
    });
    return { ...expansion, clusters: { areKnown, assumed } };
  }

  const hasNone = options.known.length === 0;
  const read = hasNone || requests.unmatched.length > 0 ? parametersReadBy(objectAt(set, "spec")) : [];
  const lacking = withoutOthersClusters(requests, options.side.config);
  const elements = elementGaps(lacking, read);
  const reads = elements.length > 0 && !hasNone ? await readsOnUnmatchedClusters(lacking, read, options) : undefined;
  const gaps = [
    ...(hasNone ? [unknownClustersGap(toList([], requests, read), undefined)] : []),
    ...elements.map((gap) => ({ ...gap, reads, isUnlikely: areKnown })),
    ...ownGaps,
  ];
  return { ...plain, gaps, clusters: { areKnown } };
}

export function noteClusters(set: AppSet, clusters: SetClusters | undefined): void {
  if (clusters) clustersBySet.set(set, clusters);
}

export function assumedFor(set: AppSet): AssumedForSet | undefined {
  return clustersBySet.get(set)?.assumed;
}

/** Whether some set selects clusters that git does not list, so that inferring them may change the result. */
export function lacksClusters({ sets }: Instance): boolean {
  return sets.some((set) => clustersBySet.get(set)?.areKnown === false);
}

/** Whether the head inferred anything that the base did not, from a folder or merge element that the change adds. */
export function assumesMore(head: Instance, base: Instance): boolean {
  const outline = ({ clusters, omitted }: AssumedForSet): unknown => [
    clusters.map(({ name }) => name),
    [...omitted].sort(),
  ];
  return head.sets.some((set) => {
    const [after, before] = [set, byId(base.sets).get(set.id)].map((each) => each && assumedFor(each));
    return !set.fault && after && before && !isEqual(outline(after), outline(before));
  });
}

/**
 * Whether git lists the clusters that a set selects. A Secret for in-cluster does not show that, nor do Secrets that it
 * does not select.
 */
function selectsClustersInGit({ selections }: Requests, known: readonly Cluster[]): boolean {
  return known.some(({ server }) => server !== IN_CLUSTER.server) && selections.some(({ hasMatch }) => hasMatch);
}
