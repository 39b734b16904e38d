import { diffArrays } from "diff";

/** Consecutive lines that are deleted, inserted or replaced. Positions count from 0. */
export interface LineChange {
  readonly beforeStart: number;
  readonly afterStart: number;
  readonly removed: number;
  readonly added: number;
}

/** Myers' diff. Its time is quadratic in the edits, so it gives up past `maxEdits`, and returns undefined. */
export function lineChanges<Line extends string | number>(
  before: readonly Line[],
  after: readonly Line[],
  maxEdits: number,
): LineChange[] | undefined {
  const runs = diffArrays([...before], [...after], { maxEditLength: maxEdits });
  if (!runs) return undefined;
  const changes: LineChange[] = [];
  let change = { beforeStart: 0, afterStart: 0, removed: 0, added: 0 };
  for (const { added, removed, count } of runs) {
    if (!added && !removed) {
      const beforeStart = change.beforeStart + change.removed + count;
      change = { beforeStart, afterStart: change.afterStart + change.added + count, removed: 0, added: 0 };
      continue;
    }
    change[added ? "added" : "removed"] += count;
    if (changes.at(-1) !== change) changes.push(change);
  }
  return changes;
}

/** For each of the `length` lines before the changes, its position after them. `ofRemoved` places one that is gone. */
export function positionsAfter<T>(
  changes: readonly LineChange[],
  length: number,
  ofRemoved: (change: LineChange, offset: number) => T,
): (number | T)[] {
  const positions: (number | T)[] = [];
  let next = 0;
  for (const change of changes) {
    while (positions.length < change.beforeStart) positions.push(next++);
    for (let offset = 0; offset < change.removed; offset++) positions.push(ofRemoved(change, offset));
    next += change.added;
  }
  while (positions.length < length) positions.push(next++);
  return positions;
}
