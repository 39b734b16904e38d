import type { Jq } from "jq-wasm/inline";
import { type FieldPath, isObject, type Json, toJsonText, valueAt } from "../model/json.ts";
import { MAX_JQ_MS } from "../model/limits.ts";
import { withTimeLimit } from "./time-limit.ts";

let engine: Promise<Jq> | undefined;
/** Expressions that ran out of time or memory. Each costs that once, not once for every object. */
const runaways = new Set<string>();

/** The fields that `del(expression)` would remove. Like Argo CD, it skips an expression that fails or takes too long. */
export async function jqPaths(value: Json, expression: string): Promise<FieldPath[]> {
  const loading = (engine ??= import("jq-wasm/inline").then(({ loadJq }) => loadJq()));
  const jq = await loading;
  if (loading !== engine) return jqPaths(value, expression);
  if (runaways.has(expression)) return [];
  const input = toJsonText(value);
  let paths: unknown;
  try {
    const result = withTimeLimit(MAX_JQ_MS, () => jq.raw(input, `[path(${expression})]`, ["-c"]));
    paths = result.exitCode === 0 ? JSON.parse(result.stdout) : [];
  } catch {
    // An engine that was stopped midway cannot be trusted again.
    engine = undefined;
    runaways.add(expression);
  }
  return Array.isArray(paths) ? paths.filter(Array.isArray).flatMap((steps) => existingPaths(value, steps)) : [];
}

/** jq names fields that are not there, counts from the end of a list, and has slices. */
function existingPaths(root: Json, steps: readonly unknown[]): FieldPath[] {
  let paths: FieldPath[] = [[]];
  for (const [index, step] of steps.entries()) {
    paths = paths.flatMap((path) => {
      const keys = keysFor(valueAt(root, ...path), step);
      // After a slice, further steps would count within it.
      return isObject(step) && index < steps.length - 1 ? [] : keys.map((key) => [...path, key]);
    });
  }
  return paths;
}

function keysFor(value: Json | undefined, step: unknown): FieldPath {
  if (typeof step === "string") return isObject(value) && Object.hasOwn(value, step) ? [step] : [];
  if (!Array.isArray(value)) return [];
  if (typeof step === "number") {
    const index = step < 0 ? step + value.length : step;
    return index in value ? [index] : [];
  }
  const [start, end] = ["start", "end"].map((bound) => valueAt(step, bound));
  return [...value.keys()].slice(typeof start === "number" ? start : 0, typeof end === "number" ? end : undefined);
}
