import { isCrdObject } from "../../kubernetes/identity.ts";
import { parseQuantity } from "../../kubernetes/quantity.ts";
import { type FieldPath, isObject, type Json, type JsonObject, stringAt, valueAt } from "../../support/json.ts";
import { oncePerPair } from "../../support/memo.ts";

const SIZE_KEY = /^(storage|(allocated|max)?storage(size|mb|gb)?|(disk|volume)size(gb)?|sizegb|capacitygb)$/i;
/** Elsewhere a `size` counts replicas. */
const HOLDS_SIZE = /storage|volume|persistence|disk/i;

export interface Shrinkage {
  /** In the new value. */
  readonly path: FieldPath;
  readonly from: string;
  readonly to: string;
}

/** The storage sizes that are smaller in the new version of a custom resource. */
export const shrinkagesInSpec = oncePerPair((before: JsonObject, after: JsonObject) =>
  isCrdObject(after) ? [] : shrinkagesBetween(before.spec, after.spec, ["spec"]),
);

export function shrinkagesBetween(
  before: Json | undefined,
  after: Json | undefined,
  path: FieldPath = [],
): Shrinkage[] {
  if (before === after || before === undefined) return [];
  if (Array.isArray(before) && Array.isArray(after)) {
    return after.flatMap((item, index) => {
      const name = nameOf(item);
      const old = name === undefined ? before[index] : before.find((other) => nameOf(other) === name);
      return shrinkagesBetween(old, item, [...path, index]);
    });
  }
  if (isObject(after))
    return Object.entries(after).flatMap(([key, item]) =>
      shrinkagesBetween(valueAt(before, key), item, [...path, key]),
    );
  const [key = "", parentKey = ""] = path.filter((step) => typeof step === "string").reverse();
  if (parentKey === "limits" || !(SIZE_KEY.test(key) || (key === "size" && HOLDS_SIZE.test(parentKey)))) return [];
  const [old, size] = [parseQuantity(before), parseQuantity(after)];
  if (old === undefined || size === undefined || size >= old || typeof before === "object" || typeof after === "object")
    return [];
  return [{ path, from: String(before), to: String(after) }];
}

function nameOf(item: Json): string | undefined {
  return stringAt(item, "name") ?? stringAt(item, "metadata", "name");
}
