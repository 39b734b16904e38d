import { groupBy, memoize } from "../support/memo.ts";
import { parentOf } from "../support/paths.ts";
import {
  emptyGroup,
  type Group,
  hasOtherTag,
  isAlternativeTo,
  isNewEnvironment,
  isPlainDuplicate,
  join,
  joinAsSupport,
  rivalsIn,
} from "./membership.ts";
import { pathAndAncestors } from "./places.ts";
import { tagOf, tagsAreInstances } from "./tags.ts";
import { isSupport, type Trial } from "./trial.ts";

/**
 * Sorts roots into instances. One Argo CD cannot hold two Applications of one name, so roots that give the same names
 * belong to different ones. At the head of a change, `continued` gives the base's instances of each root: what was one
 * instance stays one, and a name that the change repeats within it is a duplicate.
 */
export function groupRoots(
  trials: readonly Trial[],
  continued: ReadonlyMap<Trial, readonly string[]> = new Map(),
): Group[] {
  const groups = continuedGroups(continued);
  const main = trials.filter((trial) => !isSupport(trial));
  const fresh = main.filter((trial) => !continued.has(trial));
  const admits = admissionTest(main, fresh);
  const claimed = new Set(main.flatMap(({ mark, claims }) => [...claims].filter((claim) => claim !== mark)));
  const ordered = contestedFirst(fresh, main).sort((a, b) => Number(claimed.has(a.mark)) - Number(claimed.has(b.mark)));
  for (const trial of ordered) {
    // What stands in for an Application's content belongs wherever that Application does.
    const claiming = groups.filter((group) => group.claims.has(trial.mark) && rivalsIn(group, trial).length === 0);
    for (const group of claiming) joinAsSupport(group, trial);
    if (claiming.length > 0) continue;
    const open = groups.filter((group) => admits(group, trial));
    const [first, second] = nearest(open, trial);
    // A root that could as well belong to one instance as to another is not guessed into either.
    const group = first && !second ? first : emptyGroup();
    if (group !== first) groups.push(group);
    join(group, trial);
  }
  const supports = trials.filter((trial) => isSupport(trial) && !continued.has(trial));
  shareOut(supports, groups);
  return groups;
}

function continuedGroups(continued: ReadonlyMap<Trial, readonly string[]>): Group[] {
  const groups = new Map<string, Group>();
  for (const [trial, instances] of continued) {
    for (const name of instances) {
      const group = memoize(groups, name, () => emptyGroup(name));
      // A root that the change has emptied gives nothing, but its place still counts.
      if (trial.supportOnly) joinAsSupport(group, trial);
      else join(group, trial);
    }
  }
  return [...groups.values()];
}

/** Gives a function that tells whether a group may take one of the `fresh` roots: those that continue no instance. */
function admissionTest(all: readonly Trial[], fresh: readonly Trial[]): (group: Group, trial: Trial) => boolean {
  const isFresh = new Set(fresh);
  const [byTag, byTagAtBase] = [tagsAreInstances(all), tagsAreInstances(all.filter((trial) => !isFresh.has(trial)))];
  const placeOf = ({ kind, root }: Trial): string => (kind === "file" ? parentOf(root.path) : root.path);
  const arrivals = groupBy(fresh, placeOf);
  const counts = new Map<string, number>();
  const repeatedIn = ({ continues, holders }: Group, place: string): number =>
    memoize(counts, `${continues}\n${place}`, () => {
      const names = (arrivals.get(place) ?? []).flatMap((trial) => trial.names);
      return names.filter((name) => holders.has(name)).length;
    });

  return (group, trial) => {
    const duplicates = rivalsIn(group, trial);
    if (duplicates.length === 0) {
      const isOfOtherEnvironment = byTag && group.tags.size === 1 && hasOtherTag(group, trial);
      return !isOfOtherEnvironment && !isAlternativeTo(group, trial);
    }
    if (group.continues === undefined) return isPlainDuplicate(trial, duplicates);
    return !isNewEnvironment(group, { trial, repeated: () => repeatedIn(group, placeOf(trial)), byTag: byTagAtBase });
  };
}

/** Roots that share names found the instances, the largest first; the rest then join the nearest. */
function contestedFirst(trials: readonly Trial[], all: readonly Trial[]): Trial[] {
  const givers = groupBy(
    all.flatMap(({ names }) => [...new Set(names)]),
    (name) => name,
  );
  const isContested = ({ names }: Trial): boolean => names.some((name) => (givers.get(name)?.length ?? 0) > 1);
  const bySize = trials.toSorted((a, b) => b.applications.length - a.applications.length);
  return [...bySize.filter(isContested), ...bySize.filter((trial) => !isContested(trial))];
}

/** Projects, clusters and settings that stand alone serve each of the nearest instances. */
function shareOut(supports: readonly Trial[], groups: readonly Group[]): void {
  const shares = supports.map((trial) => {
    const served = groups.filter((group) => groups.length === 1 || !hasOtherTag(group, trial));
    return { trial, served: nearest(served, trial) };
  });
  for (const { trial, served } of shares) {
    for (const group of served) if (rivalsIn(group, trial).length === 0) joinAsSupport(group, trial);
  }
}

/** Those of the same tag, else those whose roots share the most folders with it. */
function nearest(groups: readonly Group[], trial: Trial): Group[] {
  const tag = tagOf(trial);
  const folders = pathAndAncestors(trial.root.path);
  const scores = groups.map((group) => {
    const depth = folders.findLastIndex((folder) => group.folders.has(folder));
    return tag !== undefined && group.tags.has(tag) ? folders.length + 1 + depth : depth;
  });
  const best = Math.max(...scores);
  return groups.filter((_, index) => scores[index] === best);
}
