import { readableText } from "../git/readable-text.ts";
import type { Location } from "../model/errors.ts";
import { differingPaths, isWithin } from "../model/fields.ts";
import type { App, Change, Resource } from "../model/fleet.ts";
import { type FieldPath, isEqual, type JsonObject } from "../model/json.ts";
import { remember } from "../model/memo.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { byId, type RenderedPair } from "../model/sides.ts";

export interface Edit {
  readonly before: Resource;
  readonly after: Resource;
  readonly paths: readonly FieldPath[];
}

/** What a change does to one Application's objects. */
export interface Edits {
  readonly edited: readonly Edit[];
  readonly addsOrRemoves: boolean;
}

const editsByHead = new WeakMap<App, Promise<Edits>>();

/** Values that differ on every render are no edit. */
export function editsOf({ base, head, before, after }: RenderedPair): Promise<Edits> {
  return remember(editsByHead, head, async () => {
    const earlier = byId(before);
    const edited: Edit[] = [];
    for (const resource of after) {
      const previous = earlier.get(resource.id);
      if (!previous || isEqual(previous.object, resource.object)) continue;
      const paths = differingPaths(await markedObject(previous, base), await markedObject(resource, head));
      if (paths.length > 0) edited.push({ before: previous, after: resource, paths });
    }
    return { edited, addsOrRemoves: before.length !== after.length || after.some(({ id }) => !earlier.has(id)) };
  });
}

async function markedObject({ object }: Resource, app: App): Promise<JsonObject> {
  return (await app.preparation.volatile()).get(object)?.marked ?? object;
}

export async function changesObjects(sides: RenderedPair): Promise<boolean> {
  const { edited, addsOrRemoves } = await editsOf(sides);
  return edited.length > 0 || addsOrRemoves;
}

export function isCovered(path: FieldPath, covers: readonly FieldPath[]): boolean {
  return covers.some((cover) => isWithin(path, cover));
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
