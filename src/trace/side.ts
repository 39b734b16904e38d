import type { Change, Instance } from "../model/fleet.ts";
import type { Location } from "../support/errors.ts";
import { lineEdits } from "./line-edits.ts";
import { readSourceFile } from "./outline/file.ts";
import type { OutlineNode } from "./outline/node.ts";

/** The side in which something is traced. What a pull request deletes is traced in the base. */
export interface Side {
  readonly instance: Instance;
  /** Undefined under `check`. */
  readonly change: Change | undefined;
}

/** A line of the head, whichever side it was found in. */
export interface Spot extends Location {
  /** The pull request wrote it, or deleted a line there. */
  readonly edited: boolean;
}

/** The places that may have caused something, the likeliest first. Undefined stands for one that the head lacks. */
export type Leads = AsyncIterable<Spot | undefined, void>;

export function isBase({ instance, change }: Side): boolean {
  return change !== undefined && instance !== change.head;
}

export function otherSide(side: Side): Side | undefined {
  const { change } = side;
  return change && { instance: isBase(side) ? change.head : change.base, change };
}

/** The first edited lead, or else the first of all. */
export async function firstEdited(leads: Leads): Promise<Spot | undefined> {
  let likeliest: Spot | undefined;
  for await (const spot of leads) {
    if (spot?.edited) return spot;
    likeliest ??= spot;
  }
  return likeliest;
}

/** For leads that say little unless the pull request touched them. */
export async function* onlyEdited(leads: Leads): Leads {
  for await (const spot of leads) if (spot?.edited) yield spot;
}

export async function firstOf(leads: Leads): Promise<Spot | undefined> {
  for await (const spot of leads) if (spot) return spot;
  return undefined;
}

/** The first edited one of a node's lines, or else its first. A document counts by its first line alone. */
export function spotOfNode(side: Side, path: string, node: OutlineNode): Promise<Spot | undefined> {
  return spotAt(side, path, node.line, node.parent ? node.endLine : node.line);
}

export async function spotAt(side: Side, path: string, line: number, endLine = line): Promise<Spot | undefined> {
  const { instance, change } = side;
  const head = await readSourceFile((change?.head ?? instance).snapshot, path);
  if (!head) return undefined;
  const edits = change && (await lineEdits(await readSourceFile(change.base.snapshot, path), head));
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
