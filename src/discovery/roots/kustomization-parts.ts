import { posix } from "node:path";
import { NotEvaluatedError } from "../../support/errors.ts";
import { KUSTOMIZATION_NAMES } from "../../support/kustomization-names.ts";
import { parentOf } from "../../support/paths.ts";
import { type RootCandidate, type SourceKey, sourceKeyOf } from "../candidates/candidate.ts";
import type { RenderedCandidate } from "./rendered-candidate.ts";

/**
 * The files and bases to try in place of kustomizations that could not be evaluated. Not for a root that the base has,
 * since its parts without their patches would show as changes.
 */
export function partsOfUnevaluated(
  kept: readonly RenderedCandidate[],
  { tried, baseRoots }: { tried: readonly RenderedCandidate[]; baseRoots: ReadonlySet<SourceKey> },
): RootCandidate[] {
  const parts = kept
    .filter(({ fault, key }) => fault instanceof NotEvaluatedError && !baseRoots.has(key))
    .flatMap((candidate) => candidate.parts?.() ?? []);
  if (parts.length === 0) return [];
  const read = kept.flatMap(({ renders }) => [...renders]);
  const inUse = new Set([
    ...read,
    ...read.filter((path) => KUSTOMIZATION_NAMES.includes(posix.basename(path))).map(parentOf),
  ]);
  const open = new Map(parts.filter(({ root }) => !inUse.has(root.path)).map((part) => [sourceKeyOf(part), part]));
  for (const { key } of tried) open.delete(key);
  return [...open.values()].map((part) => ({ ...part, unlisted: false, commentedOut: false }));
}
