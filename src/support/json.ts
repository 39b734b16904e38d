/** Parsed YAML or JSON. Integers beyond 2^53 are bigints, as Kubernetes keeps them exact. Values are shared: never mutate one. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** A place inside a value: map keys and list indices. */
export type FieldPath = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(value: unknown, ...path: FieldPath): Json | undefined {
  let current = value;
  for (let index = 0; index < path.length; index++) {
    const step = path[index] as string | number;
    if (typeof current !== "object" || current === null || !Object.hasOwn(current, step)) return undefined;
    current = (current as Record<string | number, unknown>)[step];
  }
  return current as Json | undefined;
}

export function stringAt(value: unknown, ...path: FieldPath): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === "string" ? found : undefined;
}

/** The map at a path, or an empty one. */
export function objectAt(value: unknown, ...path: FieldPath): JsonObject {
  const found = valueAt(value, ...path);
  return isObject(found) ? found : {};
}

/** The list at a path, or an empty one. */
export function listAt(value: unknown, ...path: FieldPath): Json[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** The entries of the map at a path whose values are strings: labels, annotations, a ConfigMap's data. */
export function stringsAt(value: unknown, ...path: FieldPath): Record<string, string> {
  const entries = Object.entries(objectAt(value, ...path));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** The strings of a list that may hold anything. */
export function stringsIn(list: readonly Json[]): string[] {
  return list.filter((item) => typeof item === "string");
}

/** An assignment that is safe for the key `__proto__`. */
export function setEntry<T>(map: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__")
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  else map[key] = value;
}

/** The same entries, in the order in which Go writes a map. */
export function withSortedKeys<T>(map: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Deep equality, whatever the order of keys. An undefined entry counts as absent. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => isEqual(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!isEqual(a[key], Object.hasOwn(b, key) ? b[key] : undefined)) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** JSON.stringify, with bigints written as plain numbers. */
export function toJsonText(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    // Rare, and a replacer makes stringify several times slower.
    const mark = crypto.randomUUID();
    const text = JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? mark + item : item), indent);
    return text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  }
}

/** Undefined for a text that is not JSON. */
export function fromJsonText(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}
