import { posix } from "node:path";
import { parentOf } from "../support/paths.ts";
import type { Mark } from "./candidate.ts";
import { pathAndAncestors } from "./places.ts";
import { tagOf } from "./tags.ts";
import { isAppOfApps, type Trial } from "./trial.ts";

/** The roots of one instance, indexed so that asking whether another belongs costs the same however many they are. */
export interface Group {
  /** The base's instance that it continues. */
  readonly continues: string | undefined;
  readonly roots: Trial[];
  /** The root that gives each name. */
  readonly holders: Map<string, Trial>;
  readonly tags: Set<string>;
  readonly namespaces: Set<string>;
  /** Every folder above a root. */
  readonly folders: Set<string>;
  /** What its Applications would render, could they be evaluated. */
  readonly claims: Set<Mark>;
  /** For each place that has alternatives, the one that it holds. */
  readonly choices: Map<string, string>;
}

/** A root whose names are taken already, and what else the change brings with it. */
export interface Newcomer {
  readonly trial: Trial;
  /** How many of the group's names the change repeats in this root's folder. */
  readonly repeated: () => number;
  /** The base shows that each tag has an Argo CD of its own. */
  readonly byTag: boolean;
}

const CONTROL_PLANE = /argo|gitops/;

export function emptyGroup(continues?: string): Group {
  return {
    continues,
    roots: [],
    holders: new Map(),
    tags: new Set(),
    namespaces: new Set(),
    folders: new Set(),
    claims: new Set(),
    choices: new Map(),
  };
}

export function join(group: Group, trial: Trial): void {
  const [tag, choice] = [tagOf(trial), choiceOf(trial)];
  joinAsSupport(group, trial);
  for (const folder of pathAndAncestors(parentOf(trial.root.path))) group.folders.add(folder);
  for (const mark of trial.claims) group.claims.add(mark);
  if (tag !== undefined) group.tags.add(tag);
  if (trial.namespace !== undefined) group.namespaces.add(trial.namespace);
  if (choice) group.choices.set(choice.place, choice.option);
}

/** Its place says nothing of which other roots belong. */
export function joinAsSupport(group: Group, trial: Trial): void {
  group.roots.push(trial);
  for (const name of trial.names) if (!group.holders.has(name)) group.holders.set(name, trial);
}

/** The group's roots that give any of this one's names. */
export function rivalsIn({ holders }: Group, { names }: Trial): Trial[] {
  return [...new Set(names.flatMap((name) => holders.get(name) ?? []))];
}

export function hasOtherTag({ tags }: Group, trial: Trial): boolean {
  const tag = tagOf(trial);
  return tag !== undefined && tags.size > 0 && !tags.has(tag);
}

/** Whatever its names, it is for another Argo CD: the same chart with other values, a sibling overlay, another namespace. */
export function isAlternativeTo(group: Group, trial: Trial): boolean {
  const choice = choiceOf(trial);
  if (choice && (group.choices.get(choice.place) ?? choice.option) !== choice.option) return true;
  const { namespace } = trial;
  if (namespace === undefined || group.namespaces.size === 0 || group.namespaces.has(namespace)) return false;
  // A tenant's Applications may stand in its own namespace, under the same Argo CD.
  return (
    isWholeTree(trial) ||
    (CONTROL_PLANE.test(namespace) && [...group.namespaces].some((each) => CONTROL_PLANE.test(each)))
  );
}

/** Two plain Applications of one name, side by side, are a mistake and not two instances. */
export function isPlainDuplicate(trial: Trial, duplicates: readonly Trial[]): boolean {
  const isPlain = (each: Trial): boolean => each.kind === "file" && each.sets.length === 0 && !isAppOfApps(each);
  return (
    isPlain(trial) &&
    duplicates.every((rival) => isPlain(rival) && areSideBySide(trial, rival) && tagOf(rival) === tagOf(trial))
  );
}

/** Whether a change adds an environment that repeats this group's names, rather than a copy that forgot to change its name. */
export function isNewEnvironment(group: Group, { trial, repeated, byTag }: Newcomer): boolean {
  const duplicates = rivalsIn(group, trial);
  const tag = tagOf(trial);
  const hasNewTag = tag !== undefined && !group.tags.has(tag);
  if (trial.kind === "chart") return true;
  if (byTag && tag !== undefined) return hasNewTag;
  if (group.tags.size > 1 || duplicates.some((rival) => keepsStaleName(trial, rival))) return false;
  if (trial.kind === "file" && duplicates.some((rival) => areSideBySide(trial, rival)))
    return hasNewTag && isAppOfApps(trial);
  if (tag !== undefined) return hasNewTag;
  return repeated() > 1 && repeated() * 2 > group.holders.size;
}

/** `web-prod`, copied from `prod` to `staging`. */
function keepsStaleName(copy: Trial, original: Trial): boolean {
  const stale = tagOf(original);
  if (stale === undefined || tagOf(copy)?.includes(stale)) return false;
  return copy.kind === "file" && copy.own.some(({ name }) => `-${name}-`.includes(`-${stale}-`));
}

/** A rendered root of several Applications, as opposed to one that each Application has for itself. */
function isWholeTree({ kind, names, supportOnly }: Trial): boolean {
  return kind !== "file" && !supportOnly && names.length > 1;
}

function areSideBySide(a: Trial, b: Trial): boolean {
  return parentOf(a.root.path) === parentOf(b.root.path);
}

function choiceOf(trial: Trial): { place: string; option: string } | undefined {
  const { kind, root, mark } = trial;
  if (kind === "chart") return { place: `${root.path}/Chart.yaml`, option: mark };
  const isOverlay = isWholeTree(trial) && tagOf(trial) === posix.basename(root.path);
  return isOverlay ? { place: parentOf(root.path), option: mark } : undefined;
}
