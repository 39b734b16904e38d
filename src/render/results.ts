import { asFault, RefusedError } from "../model/errors.ts";
import { differingPaths } from "../model/fields.ts";
import { type FieldPath, isObject, type JsonObject, stringAt } from "../model/json.ts";
import { groupBy } from "../model/memo.ts";
import type { RenderedObject } from "../model/rendering.ts";
import type { Emitted, Part } from "./contract.ts";

/** The objects of each source's parts, in order. Of several faults the first is thrown, however the work was timed. */
export async function renderParts(sources: readonly (readonly Part[])[], only?: RegExp): Promise<RenderedObject[]> {
  const renders = sources.flatMap((parts, source) =>
    parts.map(async (part) => unwrapLists(await part.render(only)).map((emitted) => ({ ...emitted, source }))),
  );
  return (await Promise.allSettled(renders)).flatMap((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}

/** The paths at which other renders of the same inputs differ. A part that fails has none. */
export async function volatilePaths(parts: readonly Part[]): Promise<Map<JsonObject, FieldPath[]>> {
  const found = new Map<JsonObject, FieldPath[]>();
  const compare = async (part: Part): Promise<void> => {
    if (!part.variants) return;
    const first = unwrapLists(await part.render());
    for (const variant of await part.variants()) {
      for (const [object, other] of counterparts(first, unwrapLists(variant))) {
        const paths = [...(found.get(object) ?? []), ...differingPaths(object, other)];
        if (paths.length > 0) found.set(object, [...new Map(paths.map((path) => [path.join("\0"), path])).values()]);
      }
    }
  };
  await Promise.all(parts.map((part) => compare(part).catch(asFault)));
  return found;
}

/** Argo CD takes any object with an `items` list for a List, whatever its kind, and unwraps one level. */
function unwrapLists(emitted: readonly Emitted[]): Emitted[] {
  return emitted.flatMap((each) => {
    const { items, spec, status } = each.object;
    if (items === null && spec === undefined && status === undefined) return [];
    if (!Array.isArray(items)) return [each];
    return items.map((object) => {
      if (isObject(object) && typeof object.kind === "string" && object.kind) return { ...each, object };
      throw new RefusedError("an item of a List is not an object with a kind", { file: each.file, line: each.line });
    });
  });
}

/** Pairs by name; then, as a name may itself be random, those left of each kind by their order. */
function counterparts(first: readonly Emitted[], second: readonly Emitted[]): [JsonObject, JsonObject][] {
  const pairs: [JsonObject, JsonObject][] = [];
  let [left, right] = [first, second];
  for (const fields of [["namespace", "name"], []]) {
    const keyOf = ({ object }: Emitted): string =>
      JSON.stringify([object.kind, ...fields.map((field) => stringAt(object, "metadata", field))]);
    const waiting = groupBy(right.toReversed(), keyOf);
    left = left.filter((each) => {
      const other = waiting.get(keyOf(each))?.pop();
      if (other) pairs.push([each.object, other.object]);
      return !other;
    });
    right = [...waiting.values()].flatMap((group) => group.toReversed());
  }
  return pairs;
}
