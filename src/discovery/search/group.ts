import { environmentNamedBy } from "../environments.ts";
import { rootId } from "../spec.ts";
import { folderOf } from "./kustomizations.ts";
import type { Trial } from "./trial.ts";

interface Group {
  readonly roots: Trial[];
  readonly names: Set<string>;
  readonly tag: string | undefined;
}

/**
 * Sorts roots into instances. One Argo CD cannot hold two Applications of one name, so roots that give the same names
 * belong to different ones. `before` gives the base's instance of each root: what was one instance stays one, and a
 * name that a pull request repeats within it is a duplicate.
 */
export function groupRoots(trials: readonly Trial[], before: ReadonlyMap<string, string> | undefined): Trial[][] {
  const groups: Group[] = [];
  const byBaseName = new Map<string, Group>();
  const main = trials
    .filter((trial) => !isSupport(trial))
    .toSorted((a, b) => b.applications.length - a.applications.length);
  const tagsMatter = differByTag(main);
  const baseNameOf = (trial: Trial): string | undefined => before?.get(rootId(trial.root));
  const join = (trial: Trial, found: Group | undefined): Group => {
    const group = found ?? { roots: [], names: new Set<string>(), tag: tagOf(trial) };
    if (!found) groups.push(group);
    group.roots.push(trial);
    for (const name of namesOf(trial)) group.names.add(name);
    return group;
  };

  for (const trial of main) {
    const name = baseNameOf(trial);
    if (name !== undefined) byBaseName.set(name, join(trial, byBaseName.get(name)));
  }
  for (const trial of main.filter((each) => baseNameOf(each) === undefined)) {
    const tag = tagOf(trial);
    const fitting = groups.filter(
      (group) =>
        !(tagsMatter && tag && group.tag && tag !== group.tag) && fits(trial, group, { isNew: before !== undefined }),
    );
    join(trial, nearest(trial, fitting)[0]);
  }
  for (const trial of trials.filter(isSupport)) {
    const tag = tagOf(trial);
    const fitting = groups.filter(
      (group) =>
        (groups.length === 1 || !tag || tag === group.tag) && !namesOf(trial).some((name) => group.names.has(name)),
    );
    for (const group of nearest(trial, fitting)) join(trial, group);
  }
  return groups.map(({ roots }) => roots.sort((a, b) => (rootId(a.root) < rootId(b.root) ? -1 : 1)));
}

/** The environment or cluster that a root's place names. */
export function tagOf({ kind, root, variant }: Trial): string | undefined {
  if (kind === "chart" && variant) return variant;
  const path = kind === "file" || kind === "jsonnet" ? root.path : `${root.path}/`;
  return /(?:^|\/)(?:clusters|overlays|instances)\/([^/]+)\//.exec(path)?.[1] ?? environmentNamedBy(root.path);
}

function isSupport({ own, walked, supportOnly }: Trial): boolean {
  return own.length === 0 && (supportOnly === true || !walked?.fault);
}

function namesOf({ applications, sets, projects }: Trial): string[] {
  return [
    ...applications.map(({ namespace, name }) => `${namespace}/${name}`),
    ...sets.filter(({ generated }) => generated.length === 0).map(({ namespace, name }) => `set ${namespace}/${name}`),
    ...projects.map(({ namespace, name }) => `project ${namespace}/${name}`),
  ];
}

/** Whether roots of different tags give the same names, which shows that the tags are instances. */
function differByTag(trials: readonly Trial[]): boolean {
  const tags = new Map<string, string>();
  return trials.some((trial) => {
    const tag = tagOf(trial);
    return (
      tag !== undefined && namesOf(trial).some((name) => (tags.get(name) ?? tags.set(name, tag).get(name)) !== tag)
    );
  });
}

function fits(trial: Trial, group: Group, { isNew }: { isNew: boolean }): boolean {
  const shared = namesOf(trial).filter((name) => group.names.has(name));
  if (trial.kind !== "file") return shared.length === 0 && !group.roots.some((other) => areAlternatives(trial, other));
  if (shared.length === 0) return true;
  const tag = tagOf(trial);
  const isLeaf = trial.applications.every(({ definition }) => definition.parent.type === "root");
  const isBeside = group.roots.some(
    (other) => folderOf(other.root.path) === folderOf(trial.root.path) && tagOf(other) === tag,
  );
  // A copy that kept its name is a mistake to report, where a whole new tree of the same names is a new instance.
  return isNew ? isBeside || (tag === undefined && (isLeaf || shared.length < group.names.size)) : isBeside && isLeaf;
}

/** One chart with other values, overlays side by side, or control planes in different namespaces. */
function areAlternatives(a: Trial, b: Trial): boolean {
  if (a.kind !== b.kind) return false;
  if (a.root.path === b.root.path || (a.namespace && b.namespace && a.namespace !== b.namespace)) return true;
  return folderOf(a.root.path) === folderOf(b.root.path) && tagOf(a) !== tagOf(b);
}

/** Those of the same tag, else those whose roots share the most folders with it. */
function nearest(trial: Trial, groups: readonly Group[]): Group[] {
  if (groups.length < 2) return [...groups];
  const [tag, names] = [tagOf(trial), trial.root.path.split("/")];
  const depth = ({ root }: Trial): number =>
    `${root.path}/`.split("/").findIndex((name, index) => name !== names[index]);
  const scores = groups.map((group) =>
    tag !== undefined && group.tag === tag
      ? Infinity
      : group.roots.reduce((most, other) => Math.max(most, depth(other)), 0),
  );
  const best = Math.max(...scores);
  return groups.filter((_, index) => scores[index] === best);
}
