import { isObject, type Json, type JsonObject, toJsonText, valueAt } from "../../../support/json.ts";
import { parseQuantity } from "../../quantity.ts";
import { type Problem, unknownField, wrongType } from "../problem.ts";
import { applyDefaults } from "./defaults.ts";
import { SCALARS } from "./scalars.ts";
import { fieldsOf, nearestRelease, type Type } from "./types.ts";

export interface Decoded {
  /** As the server holds it: with defaults; without nulls, unknown fields, empty lists or empty maps; quantities as bigints. */
  readonly value: Json | undefined;
  readonly problems: readonly Problem[];
  /** False when a value has the wrong type, past which the server validates nothing. */
  readonly isReadable: boolean;
}

interface Decoding {
  readonly release: number;
  readonly serverSide: boolean;
  readonly problems: Problem[];
  readonly path: (string | number)[];
  isReadable: boolean;
}

/** Reads an object into its Go type, as the API server does before it validates. */
export function decode(
  value: Json,
  type: Type,
  options: { release: number; serverSide: boolean; path?: readonly (string | number)[] },
): Decoded {
  const { release, serverSide, path = [] } = options;
  const decoding: Decoding = { release, serverSide, problems: [], path: [...path], isReadable: true };
  return { value: read(value, type, decoding), problems: decoding.problems, isReadable: decoding.isReadable };
}

function read(value: Json, type: Type, decoding: Decoding): Json | undefined {
  switch (type.is) {
    case "scalar": {
      if (value === null) return SCALARS[type.name].zero;
      const fault = SCALARS[type.name].fault(value);
      if (fault && type.name === "int32" && decoding.serverSide && Number.isInteger(value))
        return wrapAround(Number(value), fault, decoding);
      if (fault) return fail(fault, decoding);
      return type.name === "quantity" ? parseQuantity(value) : value;
    }
    case "list":
      return value === null || Array.isArray(value)
        ? readList(value ?? [], type, decoding)
        : fail(wrongType("a list", value), decoding);
    default:
      if (value !== null && !isObject(value)) return fail(wrongType("a map", value), decoding);
      return type.is === "map" ? readMap(value ?? {}, type.of, decoding) : readStruct(value ?? {}, type.name, decoding);
  }
}

function readAt(key: string | number, value: Json, type: Type, decoding: Decoding): Json | undefined {
  decoding.path.push(key);
  const result = read(value, type, decoding);
  decoding.path.pop();
  return result;
}

function readStruct(object: JsonObject, name: string, decoding: Decoding): JsonObject {
  const known = fieldsOf(name, decoding.release);
  const result: JsonObject = {};
  for (const key in object) {
    const value = object[key];
    const type = known.get(key);
    if (value === undefined) continue;
    if (type === undefined) noteUnknown(key, value, decoding);
    else if (value !== null) result[key] = readAt(key, value, type, decoding);
  }
  applyDefaults(name, result);
  return result;
}

function noteUnknown(key: string, value: Json, { path, problems, release, serverSide }: Decoding): void {
  // A newer cluster than any whose schemas we hold may know the field, and so may an older one.
  const isCertain = serverSide && nearestRelease(release) === release;
  if (value !== null || isCertain) problems.push(unknownField([...path, key], { serverSide: isCertain }));
}

function readMap(map: JsonObject, type: Type, decoding: Decoding): JsonObject | undefined {
  const entries = Object.entries(map).map(([key, value]) => [key, readAt(key, value ?? null, type, decoding)] as const);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function readList(list: Json[], type: Type & { is: "list" }, decoding: Decoding): Json[] | undefined {
  const items = list.map((item, index) => readAt(index, item, type.of, decoding) ?? null);
  if (type.keys && decoding.isReadable) noteRepeats(items, type.keys, decoding);
  if (type.keys && decoding.serverSide && list.includes(null)) {
    const path = [...decoding.path, list.indexOf(null)];
    decoding.problems.push({
      path,
      requirement: "must not be null under server-side apply",
      about: "key",
      refused: true,
    });
  }
  return items.length > 0 ? items : undefined;
}

function noteRepeats(items: readonly Json[], keys: readonly string[], { path, problems, serverSide }: Decoding): void {
  if (items.length < 2) return;
  const effect = serverSide ? "which server-side apply does not allow" : "so a later sync may lose one or both";
  const requirement = `stands twice in its list, ${effect}`;
  const seen = new Set<string>();
  for (const [index, item] of items.entries()) {
    const identity = toJsonText(keys.length > 0 ? keys.map((key) => valueAt(item, key)) : item);
    if (seen.has(identity)) {
      const place = [...path, index, ...keys.slice(0, 1)];
      problems.push({ path: place, requirement, about: "value", refused: serverSide, sort: "repeat" });
    }
    seen.add(identity);
  }
}

function fail(requirement: string, decoding: Decoding): undefined {
  decoding.problems.push({ path: [...decoding.path], requirement, about: "value", refused: true });
  decoding.isReadable = false;
  return undefined;
}

/** Server-side apply does not refuse too large a number: it keeps the low bits. */
function wrapAround(value: number, requirement: string, { path, problems }: Decoding): number {
  problems.push({ path: [...path], requirement, about: "value", refused: false });
  return value | 0;
}
