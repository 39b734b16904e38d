import { readableText } from "../git/readable-text.ts";
import type { Change } from "../model/fleet.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { RenderedPair } from "../queries/change.ts";
import type { Location } from "../support/errors.ts";
import { objectEditsOf } from "../sync/edits.ts";

export async function changesObjects(sides: RenderedPair): Promise<boolean> {
  const { edited, addsOrRemoves } = await objectEditsOf(sides);
  return edited.length > 0 || addsOrRemoves;
}

/** Where a file first differs from the base's; undefined if the change deletes it. */
export async function firstEditIn(file: string, { base, head }: Change): Promise<Location | undefined> {
  const [before, after] = await Promise.all([linesOf(file, base.snapshot), linesOf(file, head.snapshot)]);
  if (!after) return undefined;
  const index = after.findIndex((line, at) => line !== before?.[at]);
  return { file, line: index < 0 ? after.length : index + 1 };
}

async function linesOf(file: string, snapshot: Snapshot): Promise<string[] | undefined> {
  const entry = snapshot.resolve(file);
  return entry?.kind === "file" ? (await readableText(snapshot, entry))?.trimEnd().split(/\r?\n/) : undefined;
}
