// Collects the objects of a render, and finds the fields that differ from one render to the next.

import type { RenderedObject, Variation } from "../model/rendering.ts";
import { asFault, RefusedError } from "../support/errors.ts";
import { differingPaths } from "../support/fields.ts";
import { isObject, type JsonObject, stringAt } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import type { RenderUnit, ToolObject } from "./contract.ts";

/** The objects of each source's units, in order. If several fail, the first in that order is thrown. */
export async function renderUnits(
  sources: readonly (readonly RenderUnit[])[],
  only?: RegExp,
): Promise<RenderedObject[]> {
  const renders = sources.flatMap((units, source) =>
    units.map(async (unit) => unwrapLists(await unit.render(only)).map((each) => ({ source, ...each }))),
  );
  return (await Promise.allSettled(renders)).flatMap((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}

/** How other renders of the same inputs differ, by object. A unit that fails is skipped. */
export async function variationsOf(units: readonly RenderUnit[]): Promise<Map<JsonObject, Variation>> {
  const found = new Map<JsonObject, Variation>();
  const compare = async (
    unit: RenderUnit,
    variant: readonly ToolObject[],
    differsBy: "chance" | "order",
  ): Promise<void> => {
    for (const [object, other] of counterparts(unwrapLists(await unit.render()), unwrapLists(variant))) {
      const differing = differingPaths(object, other);
      if (differing.length === 0) continue;
      const { withRandomMarked } = await import("./random-marks.ts");
      const { paths = [], marked = object } = found.get(object) ?? {};
      found.set(object, {
        paths: [...new Map([...paths, ...differing].map((path) => [path.join("\0"), path])).values()],
        // Our own render sorts map keys, so it is stable. A placeholder here would only hide a new entry.
        marked: differsBy === "order" ? marked : withRandomMarked(marked, other),
      });
    }
  };
  const byChance = async (unit: RenderUnit): Promise<void> => {
    for (const variant of (await unit.variants?.()) ?? []) await compare(unit, variant, "chance");
  };
  const byOrder = async (unit: RenderUnit): Promise<void> =>
    unit.reordered && compare(unit, await unit.reordered(), "order");
  for (const look of [byChance, byOrder]) await Promise.all(units.map((unit) => look(unit).catch(asFault)));
  return found;
}

/** Argo CD takes any object with an `items` list for a List, whatever its kind, and unwraps one level. */
function unwrapLists(objects: readonly ToolObject[]): ToolObject[] {
  return objects.flatMap((each) => {
    const { items, spec, status } = each.object;
    if (items === null && spec === undefined && status === undefined) return [];
    if (!Array.isArray(items)) return [each];
    return items.map((object) => {
      if (isObject(object) && typeof object.kind === "string" && object.kind) return { ...each, object };
      throw new RefusedError("an item of a List is not an object with a kind", { file: each.file, line: each.line });
    });
  });
}

/** Pairs the objects of two renders by name. A name may itself be random, so the rest are paired by kind and order. */
function counterparts(first: readonly ToolObject[], second: readonly ToolObject[]): [JsonObject, JsonObject][] {
  const pairs: [JsonObject, JsonObject][] = [];
  let [left, right] = [first, second];
  for (const fields of [["namespace", "name"], []]) {
    const keyOf = ({ object }: ToolObject): string =>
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
