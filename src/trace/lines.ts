import type { Location } from "../support/errors.ts";
import { lineEdits } from "./line-edits.ts";
import { readSourceFile } from "./outline/file.ts";
import type { OutlineNode } from "./outline/node.ts";
import { isBase, type TracedSide } from "./side.ts";

/** A line at the head. One that was found in the base is mapped to the head. */
export interface TracedLine extends Location {
  /** The pull request wrote it, or deleted a line there. */
  readonly edited: boolean;
}

/** The lines that may have caused something, the likeliest first. Undefined stands for one in a deleted file. */
export type CandidateLines = AsyncIterable<TracedLine | undefined, void>;

/** The first line that the pull request edited, or else the first of all. */
export async function firstEdited(candidates: CandidateLines): Promise<TracedLine | undefined> {
  let likeliest: TracedLine | undefined;
  for await (const traced of candidates) {
    if (traced?.edited) return traced;
    likeliest ??= traced;
  }
  return likeliest;
}

/** Drops the lines that the pull request did not edit. */
export async function* onlyEdited(candidates: CandidateLines): CandidateLines {
  for await (const traced of candidates) if (traced?.edited) yield traced;
}

export async function firstOf(candidates: CandidateLines): Promise<TracedLine | undefined> {
  for await (const traced of candidates) if (traced) return traced;
  return undefined;
}

/** The first edited one of a node's lines, or else its first. A document counts by its first line alone. */
export function tracedLineOf(side: TracedSide, path: string, node: OutlineNode): Promise<TracedLine | undefined> {
  return tracedLineAt(side, path, node.line, node.parent ? node.endLine : node.line);
}

export async function tracedLineAt(
  side: TracedSide,
  path: string,
  line: number,
  endLine = line,
): Promise<TracedLine | undefined> {
  const { instance, change } = side;
  const head = await readSourceFile((change?.head ?? instance).snapshot, path);
  if (!head) return undefined;
  const edits = change && lineEdits(await readSourceFile(change.base.snapshot, path), head);
  const editedLines = isBase(side) ? edits?.removed : edits?.added;
  let found = line;
  while (editedLines?.size && found <= endLine && !editedLines.has(found)) found++;
  const edited = found <= endLine && editedLines?.has(found) === true;
  const own = Math.max(edited ? found : line, 1);
  return {
    file: head.path,
    line: edits && isBase(side) ? edits.toHead(own) : Math.min(own, head.lines.length),
    edited,
  };
}
