import { formatValue, RawJson, StringList, StringMap } from "../gotemplate/index.ts";
import { isObject, type Json, type JsonObject, setEntry } from "../support/json.ts";

/**
 * One set of parameters, with the Go types that templates can tell apart. Unlike Json, each belongs to one run of
 * one generator and is changed in place, as Argo CD's are.
 */
export interface Parameters {
  [key: string]: Parameter;
}
export type Parameter = null | boolean | number | bigint | string | StringMap | RawJson | Parameter[] | Parameters;

/** A private copy, with every number a float64 as after Go's `json.Unmarshal`. */
export function toParameters(object: JsonObject): Parameters {
  const result: Parameters = {};
  for (const key in object) setEntry(result, key, toParameter(object[key] ?? null));
  return result;
}

export function toJsonObject(parameters: Parameters): JsonObject {
  const result: JsonObject = {};
  for (const key in parameters) setEntry(result, key, toJson(parameters[key] ?? null));
  return result;
}

/** Joins nested keys with dots and prints each scalar as Go's `%v`. Empty maps and lists vanish. */
export function flatten(parameters: Parameters, options = { stringMaps: true }): Record<string, string> {
  const result: Record<string, string> = {};
  const add = (name: string, value: Parameter): void => {
    const entries = entriesToFlatten(value, options);
    if (!entries) return setEntry(result, name, formatValue(value));
    for (const [key, item] of entries) add(`${name}.${key}`, item);
  };
  for (const [key, value] of Object.entries(parameters)) add(key, value);
  return result;
}

export function isFreeMap(value: Parameter | undefined): value is Parameters {
  return isObject(value) && !(value instanceof StringMap || value instanceof RawJson);
}

export function parameterAt(parameters: Parameters, key: string): Parameter | undefined {
  return Object.hasOwn(parameters, key) ? parameters[key] : undefined;
}

function toParameter(value: Json): Parameter {
  if (Array.isArray(value)) return value.map(toParameter);
  if (isObject(value)) return toParameters(value);
  return typeof value === "bigint" ? Number(value) : value;
}

function toJson(value: Parameter): Json {
  if (Array.isArray(value)) return Array.from(value, toJson);
  if (value instanceof StringMap) return Object.fromEntries(value);
  if (value instanceof RawJson) return value.toData() as Json;
  return isFreeMap(value) ? toJsonObject(value) : value;
}

/** Go's flatten library enters only free-form maps and lists. */
function entriesToFlatten(
  value: Parameter,
  options: { stringMaps: boolean },
): Iterable<[string | number, Parameter]> | undefined {
  if (value instanceof StringMap) return options.stringMaps ? value : undefined;
  if (Array.isArray(value)) return value instanceof StringList ? undefined : value.entries();
  return isFreeMap(value) ? Object.entries(value) : undefined;
}
