import { type FieldPath, isObject, type Json, type JsonObject, objectAt, valueAt } from "../../src/support/json.ts";
import { groupBy } from "../../src/support/memo.ts";

/** Picks one of its items. */
export type Chooser = <T>(items: readonly T[]) => T;

export interface Mutation {
  readonly object: JsonObject;
  readonly path: FieldPath;
  /** Undefined when the field was removed. */
  readonly value: Json | undefined;
}

interface Place {
  readonly path: FieldPath;
  readonly value: Json;
}

const TEXT_EDITS: readonly ((text: string) => Json)[] = [
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
  (text) => text.slice(1),
  (text) => text.slice(0, -1),
  (text) => text.padEnd(64, "x"),
  (text) => text.padEnd(254, "x"),
  ...["2", "-", ".v2", "_x", " x", "/x", ":1", "%", "/../x"].map((suffix) => (text: string) => text + suffix),
  ...["1", "/", "*.", " "].map((prefix) => (text: string) => prefix + text),
  ...["", "8080", "None", "50%", "10.0.0.1", 1, 1.5, true].map((value) => () => value),
];
const NUMBERS: readonly Json[] = [-1, 0, 1, 2, 1.5, 101, 700, 70_000, 3e9, "1", "10%", "many"];

export function seededChooser(seed: number): Chooser {
  let state = seed >>> 0;
  return (items) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)]!;
  };
}

/** Makes the slips that people make: a field lost, misspelt, mistyped or repeated, or pasted in from another object. */
export function createMutator(donors: readonly JsonObject[], choose: Chooser): (object: JsonObject) => Mutation {
  const byRole = groupBy(
    donors.flatMap((donor) => placesIn(donor)),
    ({ path }) => roleOf(path),
  );
  const borrow = (path: FieldPath): Json => choose(byRole.get(roleOf(path)) ?? [{ path, value: null }]).value;

  const edit = ({ path, value }: Place): Json | undefined => {
    const general = [() => undefined, () => undefined, () => null, () => borrow(path), () => borrow(path)];
    const specific = (): Json => {
      if (typeof value === "string") return choose(TEXT_EDITS)(value);
      if (typeof value === "boolean") return choose([!value, !value, String(value)]);
      if (Array.isArray(value))
        return choose([[], value[0] ?? "", [...value, choose(value) ?? null], [...value, borrow([...path, 0])]]);
      if (!isObject(value)) return choose(NUMBERS);
      const [key, pasted = null] = choose(Object.entries(objectAt(borrow(path)))) ?? ["extra", "x"];
      return choose<Json>([
        {},
        [value],
        { ...value, [`${key}s`]: pasted },
        ...new Array<Json>(5).fill({ ...value, [key]: pasted }),
      ]);
    };
    return choose([...general, ...new Array<typeof specific>(9).fill(specific)])();
  };

  return (object) => {
    const place = choose(
      placesIn(object).filter(({ path }) => !/^(apiVersion|kind|metadata|metadata,namespace)$/.test(path.join())),
    );
    const value = edit(place);
    return { object: replaced(object, place.path, value) as JsonObject, path: place.path, value };
  };
}

function placesIn(value: Json, path: FieldPath = []): Place[] {
  const children = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  return children.flatMap(([key, child]) =>
    child === undefined ? [] : [{ path: [...path, key], value: child }, ...placesIn(child, [...path, key])],
  );
}

/** Places of one role hold alike values: the `port` of anything, or any item of `volumes`. */
function roleOf(path: FieldPath): string {
  return typeof path.at(-1) === "number" ? `${path.at(-2)}[]` : String(path.at(-1));
}

/** A copy with another value at a path, or with none. */
export function replaced(
  value: Json | undefined,
  [key, ...rest]: FieldPath,
  replacement: Json | undefined,
): Json | undefined {
  if (key === undefined) return replacement;
  const child = replaced(valueAt(value, key), rest, replacement);
  if (Array.isArray(value))
    return child === undefined ? value.toSpliced(Number(key), 1) : value.with(Number(key), child);
  return Object.fromEntries(
    Object.entries({ ...(value as JsonObject), [key]: child }).filter(([, item]) => item !== undefined),
  );
}
