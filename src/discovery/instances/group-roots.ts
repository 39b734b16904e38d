import { groupBy, memoize } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import {
  emptyGroup,
  type RootGroup,
  isForOtherEnvironment,
  isAlternativeTo,
  isNewEnvironment,
  isPlainDuplicate,
  addRoot,
  addRootNames,
  rootsSharingNames,
} from "./root-group.ts";
import { pathAndAncestors } from "../candidates/folder-hints.ts";
import { environmentOfRoot, hasInstancePerEnvironment } from "./root-environment.ts";
import { isControlPlaneOnly, type RenderedCandidate } from "../roots/rendered-candidate.ts";

/**
 * Sorts roots into instances. One Argo CD cannot hold two Applications of one name, so roots that give the same names
 * belong to different ones. At the head of a change, `continued` gives the base's instances of each root: what was one
 * instance stays one, and a name that the change repeats within it is a duplicate.
 */
export function groupRoots(
  roots: readonly RenderedCandidate[],
  continued: ReadonlyMap<RenderedCandidate, readonly string[]> = new Map(),
): RootGroup[] {
  const groups = continuedGroups(continued);
  const main = roots.filter((root) => !isControlPlaneOnly(root));
  const fresh = main.filter((root) => !continued.has(root));
  const canJoin = membershipTest(main, fresh);
  const wanted = new Set(main.flatMap(({ key, wouldRender }) => [...wouldRender].filter((each) => each !== key)));
  const ordered = sharedNamesFirst(fresh, main).sort((a, b) => Number(wanted.has(a.key)) - Number(wanted.has(b.key)));
  for (const root of ordered) {
    // What stands in for an Application's content belongs wherever that Application does.
    const wanting = groups.filter((group) => group.wouldRender.has(root.key) && rootsSharingNames(group, root).length === 0);
    for (const group of wanting) addRootNames(group, root);
    if (wanting.length > 0) continue;
    const open = groups.filter((group) => canJoin(group, root));
    const [first, second] = nearest(open, root);
    // A root that could as well belong to one instance as to another is not guessed into either.
    const group = first && !second ? first : emptyGroup();
    if (group !== first) groups.push(group);
    addRoot(group, root);
  }
  const controlPlaneRoots = roots.filter((root) => isControlPlaneOnly(root) && !continued.has(root));
  addControlPlaneRoots(controlPlaneRoots, groups);
  return groups;
}

function continuedGroups(continued: ReadonlyMap<RenderedCandidate, readonly string[]>): RootGroup[] {
  const groups = new Map<string, RootGroup>();
  for (const [root, instances] of continued) {
    for (const name of instances) {
      const group = memoize(groups, name, () => emptyGroup(name));
      // A root that the change has emptied gives nothing, but its place still counts.
      if (root.controlPlaneOnly) addRootNames(group, root);
      else addRoot(group, root);
    }
  }
  return [...groups.values()];
}

/** Gives a function that tells whether a group may take one of the `fresh` roots: those that continue no instance. */
function membershipTest(all: readonly RenderedCandidate[], fresh: readonly RenderedCandidate[]): (group: RootGroup, root: RenderedCandidate) => boolean {
  const isFresh = new Set(fresh);
  const [perEnvironment, perEnvironmentAtBase] = [hasInstancePerEnvironment(all), hasInstancePerEnvironment(all.filter((root) => !isFresh.has(root)))];
  const folderOf = ({ kind, root }: RenderedCandidate): string => (kind === "file" ? parentOf(root.path) : root.path);
  const newByFolder = groupBy(fresh, folderOf);
  const counts = new Map<string, number>();
  const repeatedIn = ({ continues, rootByName }: RootGroup, folder: string): number =>
    memoize(counts, `${continues}\n${folder}`, () => {
      const names = (newByFolder.get(folder) ?? []).flatMap((root) => root.names);
      return names.filter((name) => rootByName.has(name)).length;
    });

  return (group, root) => {
    const duplicates = rootsSharingNames(group, root);
    if (duplicates.length === 0) {
      const isElsewhere = perEnvironment && group.environments.size === 1 && isForOtherEnvironment(group, root);
      return !isElsewhere && !isAlternativeTo(group, root);
    }
    if (group.continues === undefined) return isPlainDuplicate(root, duplicates);
    return !isNewEnvironment(group, { candidate: root, repeated: () => repeatedIn(group, folderOf(root)), perEnvironment: perEnvironmentAtBase });
  };
}

/** Roots that share names found the instances, the largest first; the rest then join the nearest. */
function sharedNamesFirst(roots: readonly RenderedCandidate[], all: readonly RenderedCandidate[]): RenderedCandidate[] {
  const usesByName = groupBy(
    all.flatMap(({ names }) => [...new Set(names)]),
    (name) => name,
  );
  const hasSharedName = ({ names }: RenderedCandidate): boolean => names.some((name) => (usesByName.get(name)?.length ?? 0) > 1);
  const bySize = roots.toSorted((a, b) => b.applications.length - a.applications.length);
  return [...bySize.filter(hasSharedName), ...bySize.filter((root) => !hasSharedName(root))];
}

/** Projects, clusters and settings that stand alone serve each of the nearest instances. */
function addControlPlaneRoots(controlPlaneRoots: readonly RenderedCandidate[], groups: readonly RootGroup[]): void {
  const shares = controlPlaneRoots.map((root) => {
    const served = groups.filter((group) => groups.length === 1 || !isForOtherEnvironment(group, root));
    return { root, served: nearest(served, root) };
  });
  for (const { root, served } of shares) {
    for (const group of served) if (rootsSharingNames(group, root).length === 0) addRootNames(group, root);
  }
}

/** Those of the same tag, else those whose roots share the most folders with it. */
function nearest(groups: readonly RootGroup[], root: RenderedCandidate): RootGroup[] {
  const environment = environmentOfRoot(root);
  const folders = pathAndAncestors(root.root.path);
  const scores = groups.map((group) => {
    const depth = folders.findLastIndex((folder) => group.folders.has(folder));
    return environment !== undefined && group.environments.has(environment) ? folders.length + 1 + depth : depth;
  });
  const best = Math.max(...scores);
  return groups.filter((_, index) => scores[index] === best);
}
