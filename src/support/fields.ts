import { type FieldPath, isObject, type Json, listAt, valueAt } from "./json.ts";

/** The deepest places at which two values differ. Lists are compared by index. */
export function differingPaths(a: Json | undefined, b: Json | undefined, path: FieldPath = []): FieldPath[] {
  const found: FieldPath[] = [];
  const steps = [...path];
  const compare = (one: Json | undefined, other: Json | undefined): void => {
    if (one === other) return;
    const inner = stepsInto(one, other);
    if (!inner) found.push(steps.slice());
    for (const step of inner ?? []) {
      steps.push(step);
      compare(valueAt(one, step), valueAt(other, step));
      steps.pop();
    }
  };
  compare(a, b);
  return found;
}

/** Undefined unless both are lists, or both are maps. */
function stepsInto(a: Json | undefined, b: Json | undefined): FieldPath | undefined {
  if (Array.isArray(a) && Array.isArray(b)) return [...(a.length > b.length ? a : b).keys()];
  if (!isObject(a) || !isObject(b)) return undefined;
  return [...Object.keys(b), ...Object.keys(a).filter((key) => !Object.hasOwn(b, key))];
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
  const steps = pattern ? pattern.split(".") : [];
  const found: FoundField[] = [];
  const descend = (value: Json | undefined, path: FieldPath): void => {
    if (value === undefined) return;
    const step = steps[path.length - from.length];
    if (step === undefined) found.push({ path, value });
    else if (step === "*") listAt(value).forEach((item, index) => descend(item, [...path, index]));
    else descend(valueAt(value, step), [...path, step]);
  };
  descend(valueAt(object, ...from), from);
  return found;
}

/** Every string, number, boolean and null inside a value. */
export function scalarsIn(value: Json | undefined, path: FieldPath = []): FoundField[] {
  const found: FoundField[] = [];
  const steps = [...path];
  const visitAt = (step: string | number, item: Json | undefined): void => {
    steps.push(step);
    visit(item);
    steps.pop();
  };
  const visit = (item: Json | undefined): void => {
    if (Array.isArray(item)) item.forEach((child, index) => visitAt(index, child));
    else if (isObject(item)) for (const key of Object.keys(item)) visitAt(key, item[key]);
    else if (item !== undefined) found.push({ path: steps.slice(), value: item });
  };
  visit(value);
  return found;
}
