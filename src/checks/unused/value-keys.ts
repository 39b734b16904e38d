// The keys of Helm values, and how they stand to what a chart reads.

import { ANY_KEY, type ValuePath, type ValueReads } from "../../model/helm-values.ts";
import { type FieldPath, isObject, type Json, type JsonObject } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { likelyMeant } from "../../support/misspelling.ts";

export interface ValueKey {
  /** With list indices. */
  readonly at: FieldPath;
  readonly path: ValuePath;
  /** Equal for equal paths. */
  readonly id: string;
  readonly value: Json;
}

/** `named`: a template asks for the key. `possibly`: it lies in a map that a template prints or ranges over. */
export type Use = "named" | "possibly" | "never";

/** So many maps have these that one at another level says nothing. */
const COMMON_KEYS = new Set(["enabled", "create", "name"]);

const keyLists = new WeakMap<JsonObject, ValueKey[]>();

export function idOf(path: FieldPath): string {
  return valuePathOf(path).join("\0");
}

/** Every key at any depth, each before those under it. */
export function keysOf(values: JsonObject): readonly ValueKey[] {
  return memoize(keyLists, values, () => keysUnder(values, []));
}

export function idsIn(all: readonly JsonObject[]): Set<string> {
  return new Set(all.flatMap(keysOf).map(({ id }) => id));
}

export function useOf(path: ValuePath, reads: ValueReads): Use {
  let [reached, isInWhole] = [[reads], false];
  let isNamed = false;
  for (const step of path) {
    isInWhole ||= reached.some(({ isWhole, omitted }) => isWhole && !omitted?.has(step));
    isNamed = reached.some(({ keys }) => keys.has(step));
    reached = reached.flatMap(({ keys }) => [...new Set([step, ANY_KEY])].flatMap((key) => keys.get(key) ?? []));
  }
  if (isNamed) return "named";
  return isInWhole || reached.length > 0 ? "possibly" : "never";
}

/** The paths that a chart's templates name, and those of its defaults that they may read. */
export function knownPaths(reads: ValueReads, defaults: readonly JsonObject[]): ValuePath[] {
  const named = ({ keys }: ValueReads, path: ValuePath): ValuePath[] =>
    [...keys].flatMap(([key, below]) => [[...path, key], ...named(below, [...path, key])]);
  const listed = defaults.flatMap(keysOf).map(({ path }) => path);
  return [...listed.filter((path) => useOf(path, reads) !== "never"), ...named(reads, [])];
}

/** The known key beside this one that it is a misspelling of. */
export function misspeltKey(path: ValuePath, known: readonly ValuePath[]): string | undefined {
  return likelyMeant(path.at(-1) ?? "", siblingsOf(path, known));
}

/** A known path that was likely meant: the same key a level or two away, or a longer or shorter name beside it. */
export function nearbyPath(path: ValuePath, known: readonly ValuePath[]): ValuePath | undefined {
  const name = path.at(-1) ?? "";
  const levelsTo = (other: ValuePath): number => Math.abs(other.length - path.length);
  const [moved] = known
    .filter((other) => other.at(-1) === name && [1, 2].includes(levelsTo(other)))
    .filter((other) => isSubsequence(other, path) || isSubsequence(path, other))
    .sort((a, b) => levelsTo(a) - levelsTo(b));
  const differsByWord = (other: string): boolean => {
    const [short = "", long = ""] = [name, other].sort((a, b) => a.length - b.length);
    const [before = "", after] = long.split(
      long.startsWith(short) ? short : short.replace(/^./, (first) => first.toUpperCase()),
    );
    return short.length > 3 && after !== undefined && /^[A-Z_-]?[a-z]+$/.test(before && after ? "" : before + after);
  };
  const [renamed, another] = new Set(siblingsOf(path, known).filter(differsByWord));
  if (renamed !== undefined && another === undefined) return [...path.slice(0, -1), renamed];
  return COMMON_KEYS.has(name) ? undefined : moved;
}

function siblingsOf(path: ValuePath, known: readonly ValuePath[]): string[] {
  const isBeside = (other: ValuePath): boolean =>
    other.length === path.length && other.slice(0, -1).every((step, index) => step === ANY_KEY || step === path[index]);
  return known.filter(isBeside).flatMap((other) => other.slice(-1));
}

function isSubsequence(short: ValuePath, long: ValuePath): boolean {
  return long.reduce((matched, step) => matched + Number(step === short[matched]), 0) === short.length;
}

function valuePathOf(path: FieldPath): ValuePath {
  return path.map((step) => (typeof step === "number" ? ANY_KEY : step));
}

function keysUnder(parent: Json, above: FieldPath): ValueKey[] {
  if (Array.isArray(parent)) return parent.flatMap((item, index) => keysUnder(item, [...above, index]));
  if (!isObject(parent)) return [];
  return Object.entries(parent).flatMap(([key, value = null]) => {
    const at = [...above, key];
    return [{ at, path: valuePathOf(at), id: idOf(at), value }, ...keysUnder(value, at)];
  });
}
