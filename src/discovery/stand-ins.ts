import { posix } from "node:path";
import { NotEvaluatedError } from "../support/errors.ts";
import { KUSTOMIZATION_NAMES } from "../support/kustomization-names.ts";
import { parentOf } from "../support/paths.ts";
import { type Candidate, type Mark, markOf } from "./candidate.ts";
import type { Trial } from "./trial.ts";

/**
 * The parts, not yet tried or rendered, of the kustomizations that could not be evaluated. A root of the base gets
 * none: its unpatched parts would read as changes.
 */
export function standIns(
  live: readonly Trial[],
  { tried, established }: { tried: readonly Trial[]; established: ReadonlySet<Mark> },
): Candidate[] {
  const parts = live
    .filter(({ fault, mark }) => fault instanceof NotEvaluatedError && !established.has(mark))
    .flatMap((trial) => trial.parts?.() ?? []);
  if (parts.length === 0) return [];
  const read = live.flatMap(({ renders }) => [...renders]);
  const inUse = new Set([
    ...read,
    ...read.filter((path) => KUSTOMIZATION_NAMES.includes(posix.basename(path))).map(parentOf),
  ]);
  const open = new Map(parts.filter(({ root }) => !inUse.has(root.path)).map((part) => [markOf(part), part]));
  for (const { mark } of tried) open.delete(mark);
  return [...open.values()].map((part) => ({ ...part, unlisted: false, commentedOut: false }));
}
