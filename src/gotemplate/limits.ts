import { fail } from "./errors.ts";

/** Steps in one template: an action, a turn of a loop, or a list item or 16 characters that a function handles. */
export const MAX_TEMPLATE_STEPS = 5_000_000;

/** Characters in one template's output, or in any string that it builds. */
export const MAX_TEMPLATE_OUTPUT = 16 * 2 ** 20;

/** Levels of `template` calls, and of nested blocks or parentheses. */
export const MAX_TEMPLATE_DEPTH = 500;

/** Milliseconds for one template, since some steps take far longer than others. */
export const MAX_TEMPLATE_MS = 30_000;

// Execution is synchronous, so one meter serves every function without being passed to each.
let stepsLeft = Infinity;
let deadline = Infinity;

export function withLimits<T>(run: () => T): T {
  // A template that another one executes, as by helmfile's `tpl`, shares its limits.
  if (deadline !== Infinity) return run();
  stepsLeft = MAX_TEMPLATE_STEPS;
  deadline = performance.now() + MAX_TEMPLATE_MS;
  try {
    return run();
  } finally {
    stepsLeft = deadline = Infinity;
  }
}

export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) fail(`exceeded the limit of ${MAX_TEMPLATE_STEPS} steps in one template`, "limit");
  if (performance.now() > deadline) fail(`exceeded the limit of ${MAX_TEMPLATE_MS} ms for one template`, "limit");
}

/** Call it before building a string whose length the template chooses. */
export function checkLength(length: number): void {
  if (length > MAX_TEMPLATE_OUTPUT) fail(`exceeded the limit of ${MAX_TEMPLATE_OUTPUT} characters of output`, "limit");
}

export function checkDepth(depth: number): void {
  if (depth > MAX_TEMPLATE_DEPTH) fail(`exceeded the maximum template depth of ${MAX_TEMPLATE_DEPTH}`, "limit");
}

/** Joins the parts of a larger text. A list that holds another twice, forty times over, must not fill the memory. */
export function joinWithin(parts: readonly string[], separator: string): string {
  const length = parts.reduce((sum, part) => sum + part.length + separator.length, 0);
  checkLength(length);
  spend(parts.length + length / 256);
  return parts.join(separator);
}
