import { type FieldPath, isEqual, isObject, type Json, listAt, valueAt } from "./json.ts";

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

/** A value, with its place in the object that holds it. */
export interface FoundField {
  readonly path: FieldPath;
  readonly value: Json;
}

/** The fields that a pattern such as `spec.rules.*.host` names, below `from`. `*` is each item of a list. */
export function fieldsAt(object: Json, pattern: string, from: FieldPath = []): FoundField[] {
  let paths = [from];
  for (const token of pattern ? pattern.split(".") : []) {
    paths = paths.flatMap((path) =>
      (token === "*" ? [...listAt(object, ...path).keys()] : [token]).map((step) => [...path, step]),
    );
  }
  return paths.flatMap((path) => {
    const value = valueAt(object, ...path);
    return value === undefined ? [] : [{ path, value }];
  });
}

/** Every string, number, boolean and null inside a value. */
export function scalarsIn(value: Json | undefined, path: FieldPath = []): FoundField[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => scalarsIn(item, [...path, index]));
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => scalarsIn(item, [...path, key]));
  return value === undefined ? [] : [{ path, value }];
}
