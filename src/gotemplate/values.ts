import { compareStrings } from "./bytes.ts";
import { spend } from "./limits.ts";

/**
 * A Go value. `undefined` is a missing one and `null` a nil one; `number` is float64 and `bigint` is int64; an array
 * is `[]any` and a plain object is `map[string]any`.
 */
export type Value = undefined | null | boolean | number | bigint | string | Int | Value[] | Dict | StringMap | Struct;

export interface Dict {
  [key: string]: Value;
}

/** Go's `map[string]string`. Unlike a Dict, it gives "" for a missing key, and sprig's dict functions refuse it. */
export class StringMap extends Map<string, string> {}

abstract class TypedList<T> extends Array<T> {
  abstract get type(): string;

  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

export class StringList extends TypedList<string> {
  get type(): string {
    return "[]string";
  }
}

export class IntList extends TypedList<Int> {
  get type(): string {
    return "[]int";
  }
}

export class ListOfLists extends TypedList<Value[]> {
  get type(): string {
    return "[][]interface {}";
  }
}

/** Go's parameter types, and how our functions receive them. */
export interface Received {
  any: Value;
  string: string;
  bool: boolean;
  int: number;
  uint32: number;
  float64: number;
  dict: Dict;
  "time.Duration": bigint;
  "time.Time": Struct;
  "*semver.Version": Struct;
  "sprig.certificate": Struct;
  "[]interface {}": Value[];
}

export type ParameterType = keyof Received;

export interface TemplateFunction {
  readonly fixed: readonly ParameterType[];
  readonly variadic: ParameterType | undefined;
  readonly call: (...args: unknown[]) => Value;
}

export type Methods = Readonly<Record<string, TemplateFunction>>;

/** An integer of any type but int64. Functions tell them apart: `until` takes a literal, but not the result of `add`. */
export class Int {
  readonly value: bigint;
  readonly type: string;
  /** For a type such as time.Month, which prints as a name. */
  readonly named: { readonly text: string; readonly kind: string; readonly methods: Methods } | undefined;

  constructor(value: number | bigint, type = "int", named?: Int["named"]) {
    this.value = BigInt(value);
    this.type = type;
    this.named = named;
  }
}

/** A value that is neither a scalar nor a collection: a time, a version, a certificate. */
export abstract class Struct {
  abstract readonly type: string;
  abstract readonly kind: "struct" | "ptr" | "complex128";
  /** How it prints. */
  abstract toString(): string;
  /** What it is marshalled as. */
  abstract toData(): Value;

  /** What sprig's `deepCopy` gives. */
  copy(): Struct {
    return this;
  }

  /** Its methods, and its fields as methods without arguments. */
  methods(): Methods {
    return {};
  }
}

const nils = new WeakSet<object>();

/** Marks an empty list or map as Go's nil one, which is marshalled as null. */
export function asNil<T extends object>(collection: T): T {
  nils.add(collection);
  return collection;
}

export function isNil(value: Value): boolean {
  return value === undefined || value === null || (typeof value === "object" && nils.has(value));
}

export function isDict(value: Value): value is Dict {
  if (typeof value !== "object" || value === null) return false;
  return !(Array.isArray(value) || value instanceof Map || value instanceof Int || value instanceof Struct);
}

export function isMap(value: Value): value is Dict | StringMap {
  return value instanceof StringMap || isDict(value);
}

export function entryOf(map: Dict | StringMap, key: string): Value {
  if (map instanceof StringMap) return map.get(key);
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** By key, the order in which Go ranges over and prints a map in a template. */
export function sortedEntries(map: Dict | StringMap): [string, Value][] {
  const entries = map instanceof StringMap ? [...map] : Object.entries(map).filter(([, value]) => value !== undefined);
  spend(entries.length);
  return entries.sort(([a], [b]) => compareStrings(a, b));
}

export function integerOf(value: Value): bigint | undefined {
  if (value instanceof Int) return value.value;
  return typeof value === "bigint" ? value : undefined;
}

/** Go's `%T`. */
export function typeOf(value: Value): string {
  if (value === undefined || value === null) return "<nil>";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "number") return "float64";
  if (typeof value === "bigint") return "int64";
  if (value instanceof Int || value instanceof Struct || value instanceof TypedList) return value.type;
  if (Array.isArray(value)) return "[]interface {}";
  return value instanceof StringMap ? "map[string]string" : "map[string]interface {}";
}

/** Go's `reflect.Kind`. */
export function kindOf(value: Value): string {
  if (value === undefined || value === null) return "invalid";
  if (value instanceof Struct) return value.kind;
  if (value instanceof Int) return value.named?.kind ?? value.type;
  if (Array.isArray(value)) return "slice";
  return isMap(value) ? "map" : typeOf(value);
}

/** What `if` takes for true, and sprig for not empty. */
export function isTrue(value: Value): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value) || Number.isNaN(value);
  if (value instanceof Int) return value.value !== 0n;
  if (value instanceof Struct) return true;
  if (Array.isArray(value)) return value.length > 0;
  return value instanceof StringMap ? value.size > 0 : Object.values(value).some((entry) => entry !== undefined);
}

/** Go's `reflect.DeepEqual`: the types must agree too, so 80 is not 80.0. */
export function isDeepEqual(a: Value, b: Value): boolean {
  spend(1);
  if (a === b) return true;
  if (typeOf(a) !== typeOf(b) || isNil(a) !== isNil(b)) return false;
  if (a instanceof Int) return a.value === integerOf(b);
  if (a instanceof Struct && b instanceof Struct) return isDeepEqual({ ...a } as Dict, { ...b } as Dict);
  if (isMap(a) && isMap(b)) return isDeepEqual(sortedEntries(a), sortedEntries(b));
  if (!Array.isArray(a) || !Array.isArray(b)) return isNil(a);
  return a.length === b.length && a.every((item, index) => isDeepEqual(item, b[index]));
}

/** A list of the same Go type as another. */
export function listLike(model: Value[], items: Value[]): Value[] {
  return (model.constructor as ArrayConstructor).from(items);
}
