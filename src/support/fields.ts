import { type FieldPath, isEqual, isObject, type Json, valueAt } from "./json.ts";

/** The deepest places at which two values differ. Lists are compared by index. */
export function differingPaths(a: Json | undefined, b: Json | undefined, path: FieldPath = []): FieldPath[] {
  if (isEqual(a, b)) return [];
  let steps: (string | number)[];
  if (Array.isArray(a) && Array.isArray(b)) steps = [...(a.length > b.length ? a : b).keys()];
  else if (isObject(a) && isObject(b)) steps = [...new Set([...Object.keys(b), ...Object.keys(a)])];
  else return [path];
  return steps.flatMap((step) => differingPaths(valueAt(a, step), valueAt(b, step), [...path, step]));
}

/** Whether a path is the other one, or lies inside it. */
export function isWithinField(path: FieldPath, outer: FieldPath): boolean {
  return outer.every((step, index) => path[index] === step);
}
