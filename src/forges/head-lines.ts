import { openOrigin } from "../git/origin.ts";
import type { Repository } from "../git/repository.ts";
import type { Finding } from "../model/finding.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { lineChanges, positionsAfter } from "../support/line-diff.ts";
import { memoize, once } from "../support/memo.ts";

/** Past this many edits in one file the diff takes seconds, and its lines are left as they are. */
const MOST_EDITS = 4000;

/** Moves findings from the test merge's lines to the head commit's, which are the ones that the forge shows. */
export async function toHeadLines(
  findings: readonly Finding[],
  { repository, merge, head }: { readonly repository: Repository; readonly merge: string; readonly head: string },
): Promise<Finding[]> {
  if (merge === head) return [...findings];
  const snapshots = once(async () =>
    (await openOrigin(repository).fetch(head))
      ? Promise.all([repository.snapshot(merge), repository.snapshot(head)])
      : undefined,
  );
  const maps = new Map<string, Promise<number[]>>();
  const mapOf = async (file: string): Promise<number[]> => {
    const sides = await snapshots();
    return sides ? lineMap(file, ...sides) : [];
  };
  return Promise.all(
    findings.map(async (finding) => {
      const map = await memoize(maps, finding.file, () => mapOf(finding.file));
      return { ...finding, line: map[finding.line - 1] ?? finding.line };
    }),
  );
}

/** For each line of `from`, its number in `to`; for one that `to` lacks, the nearest. Empty when nothing moves. */
async function lineMap(file: string, from: Snapshot, to: Snapshot): Promise<number[]> {
  const [source, target] = [from.entry(file), to.entry(file)];
  if (source?.kind !== "file" || target?.kind !== "file" || source.id === target.id) return [];
  const [before, after] = await Promise.all([from.text(source), to.text(target)]);
  const lines = before.split(/\r?\n/);
  const changes = lineChanges(lines, after.split(/\r?\n/), MOST_EDITS);
  const positions = changes
    ? positionsAfter(changes, lines.length, ({ afterStart }) => Math.max(afterStart - 1, 0))
    : [];
  return positions.map((position) => position + 1);
}
