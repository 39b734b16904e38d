import { MAX_LOCATED_EDITS } from "../support/limits.ts";
import { lineChanges, positionsAfter } from "../support/line-diff.ts";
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

const known = new WeakMap<SourceFile, Map<SourceFile | undefined, LineEdits>>();

export function lineEdits(base: SourceFile | undefined, head: SourceFile): LineEdits {
  const byBase = memoize(known, head, () => new Map<SourceFile | undefined, LineEdits>());
  return memoize(byBase, base, () => editsBetween(base?.lines ?? [], head.lines));
}

function editsBetween(before: readonly string[], after: readonly string[]): LineEdits {
  const wholeFile = [{ beforeStart: 0, afterStart: 0, removed: before.length, added: after.length }];
  const changes = before.length ? (lineChanges(before, after, MAX_LOCATED_EDITS) ?? wholeFile) : wholeFile;
  const positions = positionsAfter(
    changes,
    before.length,
    ({ afterStart, added }, offset) => afterStart + Math.min(offset, Math.max(added - 1, 0)),
  );
  return {
    added: new Set(changes.flatMap(({ afterStart, added }) => lineNumbers(afterStart, added))),
    removed: new Set(changes.flatMap(({ beforeStart, removed }) => lineNumbers(beforeStart, removed))),
    toHead: (line) => Math.min((positions[line - 1] ?? after.length) + 1, after.length),
  };
}

function lineNumbers(start: number, count: number): number[] {
  return Array.from({ length: count }, (_, offset) => start + offset + 1);
}
