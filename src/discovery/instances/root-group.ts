import { posix } from "node:path";
import { parentOf } from "../../support/paths.ts";
import type { SourceKey } from "../candidates/candidate.ts";
import { pathAndAncestors } from "../candidates/folder-hints.ts";
import { CONTROL_PLANE_NAMESPACE, ENOUGH_REPEATED_NAMES, MAJORITY } from "../heuristics.ts";
import { isAppOfApps, type RenderedCandidate } from "../roots/rendered-candidate.ts";
import { environmentOfRoot } from "./root-environment.ts";

/** The roots of one instance, with indexes that make it quick to ask whether another root belongs. */
export interface RootGroup {
  /** The base's instance that it continues. */
  readonly continues: string | undefined;
  readonly roots: RenderedCandidate[];
  /** The root that gives each name. */
  readonly rootByName: Map<string, RenderedCandidate>;
  readonly environments: Set<string>;
  readonly namespaces: Set<string>;
  /** Every folder above a root. */
  readonly folders: Set<string>;
  /** What its Applications would render, could they be evaluated. */
  readonly wouldRender: Set<SourceKey>;
  /** For each chart or folder of overlays, the one values file or overlay that this instance uses. */
  readonly choices: Map<string, string>;
}

/** A root that the change adds, and that repeats names which the group has. */
export interface NewRoot {
  readonly candidate: RenderedCandidate;
  /** How many of the group's names the change repeats in this root's folder. */
  readonly repeated: () => number;
  /** The base shows that each environment has an Argo CD of its own. */
  readonly perEnvironment: boolean;
}

export function emptyGroup(continues?: string): RootGroup {
  return {
    continues,
    roots: [],
    rootByName: new Map(),
    environments: new Set(),
    namespaces: new Set(),
    folders: new Set(),
    wouldRender: new Set(),
    choices: new Map(),
  };
}

export function addRoot(group: RootGroup, candidate: RenderedCandidate): void {
  const [environment, choice] = [environmentOfRoot(candidate), choiceOf(candidate)];
  addRootNames(group, candidate);
  for (const folder of pathAndAncestors(parentOf(candidate.root.path))) group.folders.add(folder);
  for (const key of candidate.wouldRender) group.wouldRender.add(key);
  if (environment !== undefined) group.environments.add(environment);
  if (candidate.namespace !== undefined) group.namespaces.add(candidate.namespace);
  if (choice) group.choices.set(choice.parent, choice.option);
}

/** Adds a root without letting its folder, environment or namespace attract other roots. */
export function addRootNames(group: RootGroup, candidate: RenderedCandidate): void {
  group.roots.push(candidate);
  for (const name of candidate.names) if (!group.rootByName.has(name)) group.rootByName.set(name, candidate);
}

/** The group's roots that give any of this one's names. */
export function rootsSharingNames({ rootByName }: RootGroup, { names }: RenderedCandidate): RenderedCandidate[] {
  return [...new Set(names.flatMap((name) => rootByName.get(name) ?? []))];
}

export function isForOtherEnvironment({ environments }: RootGroup, candidate: RenderedCandidate): boolean {
  const environment = environmentOfRoot(candidate);
  return environment !== undefined && environments.size > 0 && !environments.has(environment);
}

/**
 * Whether a root is for another Argo CD even with no name in common: it is the same chart with other values, a sibling
 * overlay, or in another control plane's namespace.
 */
export function isAlternativeTo(group: RootGroup, candidate: RenderedCandidate): boolean {
  const choice = choiceOf(candidate);
  if (choice && (group.choices.get(choice.parent) ?? choice.option) !== choice.option) return true;
  const { namespace } = candidate;
  if (namespace === undefined || group.namespaces.size === 0 || group.namespaces.has(namespace)) return false;
  // A tenant's Applications may stand in its own namespace, under the same Argo CD.
  return (
    isWholeTree(candidate) ||
    (CONTROL_PLANE_NAMESPACE.test(namespace) &&
      [...group.namespaces].some((each) => CONTROL_PLANE_NAMESPACE.test(each)))
  );
}

/** Two plain Applications of one name, side by side, are a mistake and not two instances. */
export function isPlainDuplicate(candidate: RenderedCandidate, duplicates: readonly RenderedCandidate[]): boolean {
  const isPlain = (each: RenderedCandidate): boolean =>
    each.kind === "file" && each.sets.length === 0 && !isAppOfApps(each);
  return (
    isPlain(candidate) &&
    duplicates.every(
      (other) =>
        isPlain(other) && areSideBySide(candidate, other) && environmentOfRoot(other) === environmentOfRoot(candidate),
    )
  );
}

/** Whether a change adds an environment that repeats this group's names, rather than a copy that forgot to change its name. */
export function isNewEnvironment(group: RootGroup, { candidate, repeated, perEnvironment }: NewRoot): boolean {
  const duplicates = rootsSharingNames(group, candidate);
  const environment = environmentOfRoot(candidate);
  const isNew = environment !== undefined && !group.environments.has(environment);
  if (candidate.kind === "chart") return true;
  if (perEnvironment && environment !== undefined) return isNew;
  if (group.environments.size > 1 || duplicates.some((other) => keepsStaleName(candidate, other))) return false;
  if (candidate.kind === "file" && duplicates.some((other) => areSideBySide(candidate, other)))
    return isNew && isAppOfApps(candidate);
  if (environment !== undefined) return isNew;
  return repeated() >= ENOUGH_REPEATED_NAMES && repeated() > group.rootByName.size * MAJORITY;
}

/**
 * Whether a copy still has the original's environment in its name, like a `web-prod` copied from `prod` to `staging`.
 */
function keepsStaleName(copy: RenderedCandidate, original: RenderedCandidate): boolean {
  const stale = environmentOfRoot(original);
  if (stale === undefined || environmentOfRoot(copy)?.includes(stale)) return false;
  return copy.kind === "file" && copy.own.some(({ name }) => `-${name}-`.includes(`-${stale}-`));
}

/**
 * Whether it is a chart, kustomization or Jsonnet program with several Applications, and not one for each Application.
 */
function isWholeTree({ kind, names, controlPlaneOnly }: RenderedCandidate): boolean {
  return kind !== "file" && !controlPlaneOnly && names.length > 1;
}

function areSideBySide(a: RenderedCandidate, b: RenderedCandidate): boolean {
  return parentOf(a.root.path) === parentOf(b.root.path);
}

function choiceOf(candidate: RenderedCandidate): { parent: string; option: string } | undefined {
  const { kind, root, key } = candidate;
  if (kind === "chart") return { parent: `${root.path}/Chart.yaml`, option: key };
  const isOverlay = isWholeTree(candidate) && environmentOfRoot(candidate) === posix.basename(root.path);
  return isOverlay ? { parent: parentOf(root.path), option: key } : undefined;
}
