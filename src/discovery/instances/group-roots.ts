import { groupBy, memoize } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import { pathAndAncestors } from "../candidates/folder-hints.ts";
import { isControlPlaneOnly, type RenderedCandidate } from "../roots/rendered-candidate.ts";
import { environmentOfRoot, hasInstancePerEnvironment } from "./root-environment.ts";
import {
  addRoot,
  addRootNames,
  emptyGroup,
  isAlternativeTo,
  isForOtherEnvironment,
  isNewEnvironment,
  isPlainDuplicate,
  type RootGroup,
  rootsSharingNames,
} from "./root-group.ts";

/**
 * Sorts roots into instances. One Argo CD cannot hold two Applications of one name, so roots that give the same names
 * belong to different ones. At head, `continued` maps a root to its instances at base: one instance stays one, and a
 * name that the change repeats within it is a duplicate.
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
    // A root that replaces an unevaluated Application's source joins every instance that has that Application.
    const wanting = groups.filter(
      (group) => group.wouldRender.has(root.key) && rootsSharingNames(group, root).length === 0,
    );
    for (const group of wanting) addRootNames(group, root);
    if (wanting.length > 0) continue;
    const open = groups.filter((group) => canJoin(group, root));
    const [first, second] = nearest(open, root);
    // A root that fits two instances equally well starts its own.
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
      // A root that the change has emptied is added in full, since its folder still shows which new roots belong.
      if (root.controlPlaneOnly) addRootNames(group, root);
      else addRoot(group, root);
    }
  }
  return [...groups.values()];
}

/** Gives a function that tells whether one of the `fresh` roots, which the base lacks, may join a group. */
function membershipTest(
  all: readonly RenderedCandidate[],
  fresh: readonly RenderedCandidate[],
): (group: RootGroup, root: RenderedCandidate) => boolean {
  const isFresh = new Set(fresh);
  const [perEnvironment, perEnvironmentAtBase] = [
    hasInstancePerEnvironment(all),
    hasInstancePerEnvironment(all.filter((root) => !isFresh.has(root))),
  ];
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
    return !isNewEnvironment(group, {
      candidate: root,
      repeated: () => repeatedIn(group, folderOf(root)),
      perEnvironment: perEnvironmentAtBase,
    });
  };
}

/** Roots that share names come first, largest first, since they start the instances. The rest then join the nearest. */
function sharedNamesFirst(roots: readonly RenderedCandidate[], all: readonly RenderedCandidate[]): RenderedCandidate[] {
  const usesByName = groupBy(
    all.flatMap(({ names }) => [...new Set(names)]),
    (name) => name,
  );
  const hasSharedName = ({ names }: RenderedCandidate): boolean =>
    names.some((name) => (usesByName.get(name)?.length ?? 0) > 1);
  const bySize = roots.toSorted((a, b) => b.applications.length - a.applications.length);
  return [...bySize.filter(hasSharedName), ...bySize.filter((root) => !hasSharedName(root))];
}

/** Adds each root that has only projects, clusters or settings to all of its nearest instances. */
function addControlPlaneRoots(controlPlaneRoots: readonly RenderedCandidate[], groups: readonly RootGroup[]): void {
  const shares = controlPlaneRoots.map((root) => {
    const served = groups.filter((group) => groups.length === 1 || !isForOtherEnvironment(group, root));
    return { root, served: nearest(served, root) };
  });
  for (const { root, served } of shares) {
    for (const group of served) if (rootsSharingNames(group, root).length === 0) addRootNames(group, root);
  }
}

/** The groups of the root's environment, if any. Among them, those whose roots share the most folders with it. */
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
