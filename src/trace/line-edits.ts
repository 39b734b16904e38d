import { MAX_LOCATED_EDITS } from "../support/limits.ts";
import { memoize } from "../support/memo.ts";
import type { SourceFile } from "./outline/file.ts";

/** How a pull request edits one file. Lines count from 1. */
export interface LineEdits {
  /** Lines of the head. */
  readonly added: ReadonlySet<number>;
  /** Lines of the base. */
  readonly removed: ReadonlySet<number>;
  /** Where a line of the base now stands; for a deleted one, the nearest that is left. */
  readonly toHead: (line: number) => number;
}

interface Run {
  readonly count: number;
  readonly added?: boolean;
  readonly removed?: boolean;
}

const known = new WeakMap<SourceFile, Map<SourceFile | undefined, Promise<LineEdits>>>();

export function lineEdits(base: SourceFile | undefined, head: SourceFile): Promise<LineEdits> {
  const byBase = memoize(known, head, () => new Map<SourceFile | undefined, Promise<LineEdits>>());
  return memoize(byBase, base, async () =>
    toEdits(await compareLines(base?.lines ?? [], head.lines), head.lines.length),
  );
}

async function compareLines(before: readonly string[], after: readonly string[]): Promise<Run[]> {
  const rewritten = [
    { count: before.length, removed: true },
    { count: after.length, added: true },
  ];
  if (!before.length) return rewritten;
  if (before.length === after.length && before.every((line, index) => line === after[index])) {
    return [{ count: after.length }];
  }
  const { diffArrays } = await import("diff");
  return diffArrays([...before], [...after], { maxEditLength: MAX_LOCATED_EDITS }) ?? rewritten;
}

function toEdits(runs: readonly Run[], headLength: number): LineEdits {
  const [added, removed] = [new Set<number>(), new Set<number>()];
  const headLines: number[] = [];
  let headLine = 1;
  for (const [index, run] of runs.entries()) {
    const replacement = runs[index + 1]?.added ? (runs[index + 1]?.count ?? 1) : 1;
    for (let offset = 0; offset < run.count; offset++) {
      if (run.added) added.add(headLine++);
      else if (run.removed) removed.add(headLines.push(headLine + Math.min(offset, replacement - 1)));
      else headLines.push(headLine++);
    }
  }
  return { added, removed, toHead: (line) => Math.min(headLines[line - 1] ?? headLength, headLength) };
}
