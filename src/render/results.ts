import type { RenderedObject, Variation } from "../model/rendering.ts";
import { asFault, RefusedError } from "../support/errors.ts";
import { differingPaths } from "../support/fields.ts";
import { isObject, type JsonObject, stringAt } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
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

/** How other renders of the same inputs differ, by object. A part that fails has none. */
export async function variationsOf(parts: readonly Part[]): Promise<Map<JsonObject, Variation>> {
  const found = new Map<JsonObject, Variation>();
  const compare = async (part: Part, variant: readonly Emitted[], differsBy: "chance" | "order"): Promise<void> => {
    for (const [object, other] of counterparts(unwrapLists(await part.render()), unwrapLists(variant))) {
      const differing = differingPaths(object, other);
      if (differing.length === 0) continue;
      const { withRandomMarked } = await import("./random-marks.ts");
      const { paths = [], marked = object } = found.get(object) ?? {};
      found.set(object, {
        paths: [...new Map([...paths, ...differing].map((path) => [path.join("\0"), path])).values()],
        // The order is fixed in our own render, so it needs no mark, which would hide a new entry.
        marked: differsBy === "order" ? marked : withRandomMarked(marked, other),
      });
    }
  };
  const byChance = async (part: Part): Promise<void> => {
    for (const variant of (await part.variants?.()) ?? []) await compare(part, variant, "chance");
  };
  const byOrder = async (part: Part): Promise<void> => part.reordered && compare(part, await part.reordered(), "order");
  for (const look of [byChance, byOrder]) await Promise.all(parts.map((part) => look(part).catch(asFault)));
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
