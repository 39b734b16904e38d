import { formatPath } from "../../kubernetes/server/problem.ts";
import type { LayerKey } from "../../model/helm-values.ts";
import { differingPaths } from "../../support/fields.ts";
import { type FieldPath, isEqual, type JsonObject, stringAt, valueAt } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import { type ChartChange, objectsOf, unlessFault } from "./reader.ts";

const MOST_NAMED = 3;

export interface LostEffect {
  /** Follows "It used to". It names kinds but not objects, so that it is the same on every cluster. */
  readonly description: string;
  /** The head renders those fields as the base did, by another key or a new default. */
  readonly isKept: boolean;
}

/** What a value did at the base, by a render of the base without it. Undefined if it did nothing, or that is unknown. */
export async function lostEffectOf(key: LayerKey, { base, head }: ChartChange): Promise<LostEffect | undefined> {
  const [before, after] = await Promise.all([base && objectsOf(base), objectsOf(head)]);
  const without = before && (await unlessFault(base?.values?.renderWithout([key])));
  if (!before || !without || !after) return undefined;

  const [withKey, withoutKey, atHead] = [byName(before), byName(without), byName(after)];
  const effects = [...new Map([...withoutKey, ...withKey])].flatMap(([name, object]) => {
    const kind = stringAt(object, "kind");
    const [was, otherwise, now] = [withKey.get(name), withoutKey.get(name), atHead.get(name)];
    if (!was || !otherwise) return [{ text: `${was ? "add" : "leave out"} the ${kind}`, isKept: !was === !now }];
    return differingPaths(was, otherwise)
      .filter((path) => !/checksum|hash/i.test(String(path.at(-1))))
      .map((path) => ({
        text: `set the ${kind}'s ${formatPath(path)}${newSetting(now, path)}`,
        isKept: isEqual(valueAt(was, ...path), valueAt(now, ...path)),
      }));
  });
  if (effects.length === 0) return undefined;
  const lost = [...new Set(effects.filter(({ isKept }) => !isKept).map(({ text }) => text))];
  return { description: listed(lost, MOST_NAMED), isKept: lost.length === 0 };
}

/** Only a word of a spec, such as `LoadBalancer`, or a number. Other text may be a credential. */
function newSetting(object: JsonObject | undefined, path: FieldPath): string {
  const value = valueAt(object, ...path);
  const isWord = typeof value === "string" && /^(?:[A-Z][a-z]+)+(?:IP)?$/.test(value) && path.at(-1) !== "value";
  return path[0] === "spec" && (isWord || typeof value === "number") ? ` (now ${String(value)})` : "";
}

function byName(objects: readonly JsonObject[]): Map<string, JsonObject> {
  const nameOf = (object: JsonObject): string =>
    [stringAt(object, "kind"), stringAt(object, "metadata", "namespace"), stringAt(object, "metadata", "name")].join(
      "/",
    );
  return new Map(objects.map((object) => [nameOf(object), object]));
}
