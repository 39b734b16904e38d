import { ignoredPaths } from "../argocd/ignore-differences.ts";
import { isUnderAny } from "../kubernetes/server/problem.ts";
import type { App, Resource } from "../model/fleet.ts";
import { byId, type RenderedPair } from "../queries/change.ts";
import { differingPaths } from "../support/fields.ts";
import { type FieldPath, isEqual, type JsonObject } from "../support/json.ts";
import { memoize, oncePerPair } from "../support/memo.ts";

export interface ObjectEdit {
  readonly before: Resource;
  readonly after: Resource;
  readonly paths: readonly FieldPath[];
}

/** What a change does to one Application's objects. */
export interface ObjectEdits {
  readonly edited: readonly ObjectEdit[];
  readonly addsOrRemoves: boolean;
}

const editsByHead = new WeakMap<App, Promise<ObjectEdits>>();
const editedPaths = oncePerPair((before: JsonObject, after: JsonObject) => differingPaths(before, after));

/** Compares the objects of both sides. Values that differ on every render do not count as edits. */
export function objectEditsOf({ base, head, before, after }: RenderedPair): Promise<ObjectEdits> {
  return memoize(editsByHead, head, async () => {
    const earlier = byId(before);
    const edited: ObjectEdit[] = [];
    for (const resource of after) {
      const previous = earlier.get(resource.id);
      if (!previous || isEqual(previous.object, resource.object)) continue;
      const paths = editedPaths(await markedObject(previous, base), await markedObject(resource, head));
      if (paths.length > 0) edited.push({ before: previous, after: resource, paths });
    }
    return { edited, addsOrRemoves: before.length !== after.length || after.some(({ id }) => !earlier.has(id)) };
  });
}

async function markedObject({ object }: Resource, app: App): Promise<JsonObject> {
  return (await app.preparation.volatile()).get(object)?.marked ?? object;
}

/** The fields of an edit that `ignoreDifferences` hides from Argo CD's diff. */
export async function ignoredIn({ before, after, paths }: ObjectEdit, app: App): Promise<FieldPath[]> {
  const covers = await Promise.all(
    [before, after].map((resource) => ignoredPaths(resource, app.manifest, app.instance.settings)),
  );
  return paths.filter((path) => isUnderAny(path, covers.flat()));
}
