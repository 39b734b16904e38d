import type { Jq } from "jq-wasm/inline";
import { type FieldPath, fromJsonText, isObject, type Json, listAt, toJsonText, valueAt } from "../support/json.ts";
import { MAX_JQ_MS } from "../support/limits.ts";
import { memoize } from "../support/memo.ts";
import { withinTime } from "../system/time-limit.ts";

// Mirrors Argo CD v3.5.1: util/argo/normalizers/diff_normalizer.go.

let engine: Promise<Jq> | undefined;
/** Expressions that ran out of time or memory. They are not tried again on further objects. */
const overLimitByOwner = new WeakMap<object, Set<string>>();

/**
 * The fields that `del(expression)` would remove. Like Argo CD, it skips an expression that fails or takes too long.
 * `owner` is an object of this run, such as an instance's settings. Calls with the same one do not retry such an expression.
 */
export async function jqPaths(value: Json, expression: string, owner: object): Promise<FieldPath[]> {
  const loading = (engine ??= import("jq-wasm/inline").then(({ loadJq }) => loadJq()));
  const jq = await loading;
  if (loading !== engine) return jqPaths(value, expression, owner);
  const overLimit = memoize(overLimitByOwner, owner, () => new Set<string>());
  if (overLimit.has(expression)) return [];
  const input = toJsonText(value);
  const result = unlessCrashed(() => withinTime(MAX_JQ_MS, () => jq.raw(input, `[path(${expression})]`, ["-c"])));
  if (!result) {
    // An engine that was stopped midway cannot be trusted again.
    engine = undefined;
    overLimit.add(expression);
  }
  const paths = result?.exitCode === 0 ? listAt(fromJsonText(result.stdout)) : [];
  return paths.filter((steps) => Array.isArray(steps)).flatMap((steps) => existingPaths(value, steps));
}

/** The engine throws when its memory or its stack runs out. */
function unlessCrashed<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch {
    return undefined;
  }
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
