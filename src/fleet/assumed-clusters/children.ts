import type { ClusterToList } from "../../applicationset/cluster-lines.ts";
import type { AppSet, Definition, Instance } from "../../model/fleet.ts";
import { MAY_MAKE_APPLICATIONS, mentioning } from "../../queries/prefilters.ts";
import { isEqual } from "../../support/json.ts";
import { assumptionOf, unknownClustersGap } from "./gaps.ts";
import { assumedFor } from "./index.ts";

/**
 * Gives a gap to each set whose Applications may have other children on the real clusters than on the assumed ones: a
 * parent that is rendered with made-up values, or one whose child lost its name to another cluster's.
 */
export async function noteUnknownChildren(instance: Instance): Promise<Instance> {
  const sets = instance.sets.filter(assumedFor);
  if (sets.length === 0) return instance;
  const withParameters = instance.applications.filter(
    ({ definition: { parent } }) => parent.type === "set" && assumedFor(parent)?.passesParameters,
  );
  const parents = await mentioning(withParameters, MAY_MAKE_APPLICATIONS);
  const losers = [...instance.applications, ...instance.sets].flatMap(({ definition, duplicates }) =>
    duplicates.filter(({ object, parent }) => parent.type === "application" && !isEqual(object, definition.object)),
  );
  const uncertain = new Set([...parents.map(({ definition }) => definition), ...losers].flatMap(setsAbove));

  for (const set of sets) {
    const assumed = assumedFor(set);
    // Only the topmost set reports a gap and suggests config lines.
    if (setsAbove(set.definition).some((above) => uncertain.has(above) && assumedFor(above))) {
      Object.assign(set, { gaps: [], assumptions: undefined });
      continue;
    }
    if (!assumed || !uncertain.has(set)) continue;
    const below = sets.filter(({ definition }) => setsAbove(definition).includes(set));
    const toList = assumed.toList.map((cluster) => withNeedsOf(below, cluster));
    const gap = unknownClustersGap(toList, ["**"]);
    Object.assign(set, {
      gaps: [gap, ...set.gaps.filter(({ message }) => message !== gap.message)],
      assumptions: set.assumptions && [assumptionOf(assumed.clusters, toList)],
    });
  }
  return instance;
}

function setsAbove({ parent }: Definition): AppSet[] {
  if (parent.type === "root") return [];
  return [...(parent.type === "set" ? [parent] : []), ...setsAbove(parent.definition)];
}

/** Adds the labels and annotations that the sets below need, with placeholders, since their values may be made up. */
function withNeedsOf(sets: readonly AppSet[], cluster: ClusterToList): ClusterToList {
  const others = sets.flatMap((set) => assumedFor(set)?.toList ?? []);
  const joined = (field: "labels" | "annotations"): Record<string, string> => ({
    ...Object.fromEntries(others.flatMap((other) => Object.keys(other[field])).map((key) => [key, "VALUE"])),
    ...cluster[field],
  });
  return { ...cluster, labels: joined("labels"), annotations: joined("annotations") };
}
