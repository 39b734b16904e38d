import { isObject, type Json, type JsonObject, valueAt } from "../../support/json.ts";

/** Merges maps at every depth. Any other value of `over`, a list too, replaces what was there. */
export function mergeMaps(under: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([key, value]): [string, Json | undefined] => {
    const old = valueAt(under, key);
    return [key, isObject(old) && isObject(value) ? mergeMaps(old, value) : value];
  });
  return Object.fromEntries([...Object.entries(under), ...merged]);
}
