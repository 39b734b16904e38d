import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";
import { documentName, documentOf, itemName, nodeAt, nodesDownTo, type OutlineNode } from "./outline/node.ts";

// No renderer says which input produced a field, so inputs are ranked by how similar their keys and values are to it.

export interface SoughtField {
  /** The field, in the rendered object. */
  readonly target: OutlineNode;
  /** Further names that tell this object's inputs from its siblings', such as the Application's. */
  readonly names?: readonly string[];
  /** The keys that its template is known to read. */
  readonly references?: readonly (readonly string[])[];
}

export interface NodeCandidate {
  readonly node: OutlineNode;
}

/** Best first. A `strong` input is read by the field's template, or has its value and a related key. */
export interface Ranking<T> {
  readonly strong: T[];
  readonly weak: T[];
}

const simplifiedKeys = sharedCache<string | number, string>();

const WEIGHT = { sameValue: 4, partOfValue: 2, referenced: 4, key: 2, relatedKey: 1, name: 3 };

export function rank<T extends NodeCandidate>(candidates: readonly T[], sought: SoughtField): Ranking<T> {
  const { target, references = [] } = sought;
  const name = documentName(documentOf(target));
  const value = target.parent ? target.value : name;
  const keys = keysOf(target);
  const itemNames = nodesDownTo(target).flatMap((node) => itemName(node) ?? []);
  const names = [name, value ?? "", ...itemNames, ...(sought.names ?? [])];
  const read = references.map((reference) => reference.map(simplified));
  const lastKeys = new Set([keys.at(-1), ...read.map((reference) => reference.at(-1))]);

  const scored = candidates.flatMap((candidate) => {
    const { node } = candidate;
    const byValue = value === undefined ? 0 : weighValue(node, value);
    if (!byValue && node.key !== "value" && !lastKeys.has(simplified(node.key))) return [];
    const own = keysOf(node);
    const isRead = read.some((reference) => endsWith(own, reference));
    const byReference = isRead || read.some((reference) => isUnder(own, reference)) ? WEIGHT.referenced : 0;
    const byKey = weighKeys(own, keys);
    if (!byValue && !isRead && byKey < WEIGHT.key) return [];
    const byName = weighNames(node, names);
    const isSameShape = byValue > 0 || (value === undefined && node.children.length > 0);
    const isStrong = byName >= 0 && (isRead || (isSameShape && byKey + byReference > 0));
    return [{ candidate, isStrong, score: byValue + byKey + byReference + byName }];
  });
  scored.sort((a, b) => b.score - a.score);
  return {
    strong: scored.filter(({ isStrong }) => isStrong).map(({ candidate }) => candidate),
    weak: scored.filter(({ isStrong }) => !isStrong).map(({ candidate }) => candidate),
  };
}

/** Whether a text has this one as whole words: `web` is in `web-prod`, but not in `webhook`. */
export function mentions(text: string, part: string): boolean {
  const joins = (at: number): boolean => at > 0 && /^[^\W_]{2}/.test(text.slice(at - 1, at + 1));
  for (let at = part ? text.indexOf(part) : -1; at >= 0; at = text.indexOf(part, at + 1)) {
    if (!joins(at) && !joins(at + part.length)) return true;
  }
  return false;
}

export function weighValue(node: OutlineNode, value: string): number {
  if (node.value === undefined) return 0;
  const fragments = node.literals ?? [node.value];
  if (fragments.includes(value)) return WEIGHT.sameValue;
  // An override such as `web=registry/web:2` contains the value, whereas a tag is contained in it.
  const overlaps = (fragment: string): boolean =>
    (fragment.length > 1 && mentions(value, fragment)) || (value.length > 2 && fragment.endsWith(`=${value}`));
  return fragments.some(overlaps) ? WEIGHT.partOfValue : 0;
}

/** A node's keys, spelt alike for `LOG_LEVEL` and `logLevel`. The `value` beside a `name` goes by that name. */
function keysOf(node: OutlineNode): string[] {
  const keys = nodesDownTo(node).flatMap(({ key, parent }) => {
    const pairName = key === "value" && parent && itemName(parent);
    return pairName ? pairName.split(".") : typeof key === "string" && key ? [key] : [];
  });
  return keys.map(simplified);
}

function simplified(key: string | number): string {
  return memoize(simplifiedKeys, key, () => String(key).toLowerCase().replace(/[-_]/g, ""));
}

function weighKeys(own: readonly string[], wanted: readonly string[]): number {
  let shared = 0;
  while (shared < Math.min(own.length, 3) && own.at(-1 - shared) === wanted.at(-1 - shared)) shared++;
  if (shared) return shared * WEIGHT.key;
  const last = own.at(-1);
  return last && wanted.slice(-2).some((key) => key.includes(last) || last.includes(key)) ? WEIGHT.relatedKey : 0;
}

/** In a list of apps or images, the item with the object's name scores higher, and items with other names lower. */
function weighNames(node: OutlineNode, names: readonly string[]): number {
  return nodesDownTo(node).reduce((sum, step) => {
    const isPair = nodeAt(step, "value") !== undefined;
    const label = isPair ? undefined : itemName(step);
    if (label === undefined)
      return sum + Number(step !== node && names.some((name) => mentions(name, String(step.key))));
    if (names.includes(label)) return sum + WEIGHT.name + 1;
    return sum + (names.some((name) => mentions(name, label)) ? WEIGHT.name : -WEIGHT.name);
  }, 0);
}

function endsWith(keys: readonly string[], tail: readonly string[]): boolean {
  return tail.length > 0 && tail.every((key, index) => keys[keys.length - tail.length + index] === key);
}

function isUnder(keys: readonly string[], reference: readonly string[]): boolean {
  return keys.some((_, length) => endsWith(keys.slice(0, length), reference));
}
