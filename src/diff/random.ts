import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from "../model/json.ts";
import { groupBy } from "../model/memo.ts";

export const RANDOM = "(random)";

/** An object with a mark for each value that differs from one render to the next, so that the plan does not. */
export function withoutRandom(object: JsonObject, paths: readonly FieldPath[]): JsonObject {
  if (paths.length === 0) return object;
  const marked = mark(object, paths);
  return isObject(marked) ? marked : { apiVersion: object.apiVersion, kind: object.kind, content: RANDOM };
}

function mark(value: Json, paths: readonly FieldPath[]): Json {
  if (paths.some((path) => path.length === 0)) return RANDOM;
  const below = groupBy(paths, ([step]) => String(step));
  const markChild = (step: string | number): Json => {
    const rest = below.get(String(step))?.map((path) => path.slice(1));
    const child = valueAt(value, step) ?? null;
    return rest ? mark(child, rest) : child;
  };
  if (Array.isArray(value)) return value.map((_, index) => markChild(index));
  return isObject(value) ? Object.fromEntries(Object.keys(value).map((key) => [key, markChild(key)])) : value;
}
