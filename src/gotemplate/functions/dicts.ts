import { setEntry } from "../../support/json.ts";
import { fail } from "../errors.ts";
import { formatValue } from "../format/value.ts";
import { spend } from "../limits.ts";
import { fn, type Functions } from "../signature.ts";
import {
  type Dict,
  entryOf,
  isDict,
  isMap,
  isNil,
  isTrue,
  listLike,
  sortedEntries,
  StringList,
  StringMap,
  Struct,
  typeOf,
  type Value,
} from "../values.ts";

// Mirrors sprig v3.3.0: dict.go.
// Mirrors mergo v1.0.2: merge.go.

/** sprig's dictionaries. `keys` and `values` have no fixed order in Go; ours is by key, so that it makes no diff. */
export function dictFunctions(): Functions {
  const merge = fn(["dict", "...dict"], (target, sources) => mergeAll(target, sources, "keep"));
  const mergeOverwrite = fn(["dict", "...dict"], (target, sources) => mergeAll(target, sources, "overwrite"));
  const deepCopy = fn(["any"], (value) => copyOf(value ?? fail("cannot copy nil")));
  return {
    dict: fn(["...any"], (items) => {
      const dict: Dict = {};
      for (let i = 0; i < items.length; i += 2) {
        setEntry(dict, formatValue(items[i]), i + 1 < items.length ? items[i + 1] : "");
      }
      return dict;
    }),
    get: fn(["dict", "string"], (dict, key) => (hasKey(dict, key) ? dict[key] : "")),
    hasKey: fn(["dict", "string"], hasKey),
    set: fn(["dict", "string", "any"], (dict, key, value) => {
      if (isNil(dict)) fail("assignment to entry in nil map");
      setEntry(dict, key, value);
      return dict;
    }),
    unset: fn(["dict", "string"], (dict, key) => {
      delete dict[key];
      return dict;
    }),
    pluck: fn(["string", "...dict"], (key, dicts) =>
      dicts.filter((dict) => hasKey(dict, key)).map((dict) => dict[key]),
    ),
    keys: fn(["...dict"], (dicts) => StringList.from(dicts.flatMap(sortedEntries), ([key]) => key)),
    values: fn(["dict"], (dict) => sortedEntries(dict).map(([, value]) => value)),
    pick: fn(["dict", "...string"], (dict, keys) => filterKeys(dict, (key) => keys.includes(key))),
    omit: fn(["dict", "...string"], (dict, keys) => filterKeys(dict, (key) => !keys.includes(key))),
    dig: fn(["...any"], dig),
    merge,
    mustMerge: merge,
    mergeOverwrite,
    mustMergeOverwrite: mergeOverwrite,
    deepCopy,
    mustDeepCopy: deepCopy,
  };
}

function hasKey(dict: Dict, key: string): boolean {
  return entryOf(dict, key) !== undefined;
}

function filterKeys(dict: Dict, isKept: (key: string) => boolean): Dict {
  return Object.fromEntries(sortedEntries(dict).filter(([key]) => isKept(key)));
}

/** `dig key... fallback dict` */
function dig(args: readonly Value[]): Value {
  if (args.length < 3) fail("dig needs at least three arguments");
  const keys = args.slice(0, -2).map((key) => (typeof key === "string" ? key : failConversion(key, "string")));
  let current = args.at(-1);
  for (const key of keys) {
    current = entryOf(isDict(current) ? current : failConversion(current, typeOf({})), key);
    if (current === undefined) return args.at(-2);
  }
  return current;
}

function failConversion(value: Value, wanted: string): never {
  return fail(`interface conversion: interface {} is ${typeOf(value)}, not ${wanted}`);
}

function mergeAll(target: Dict, sources: readonly Dict[], conflicts: "keep" | "overwrite"): Dict {
  const merged = isNil(target) && sources.some((source) => !isNil(source)) ? {} : target;
  for (const source of sources) mergeInto(merged, source, conflicts);
  return merged;
}

/** Maps merge in place, and lists are replaced. An empty value in the target, such as `false`, counts as absent. */
function mergeInto(target: Dict | StringMap, source: Dict | StringMap, conflicts: "keep" | "overwrite"): void {
  for (const [key, incoming] of sortedEntries(source)) {
    const present = entryOf(target, key);
    if (isMap(present) && isMap(incoming)) {
      mergeInto(present, incoming, conflicts);
      if (isTrue(present)) continue;
    }
    if (conflicts === "keep" && (isTrue(present) || incoming === null)) continue;
    if (!(target instanceof StringMap)) setEntry(target, key, incoming);
    else if (source instanceof StringMap) target.set(key, formatValue(incoming));
    else fail("value of type interface {} is not assignable to type string");
  }
}

function copyOf(value: Value): Value {
  spend(1);
  if (isNil(value)) return value;
  if (Array.isArray(value)) return listLike(value, value.map(copyOf));
  if (value instanceof Struct) return value.copy();
  if (value instanceof StringMap) return new StringMap(value);
  return isDict(value) ? Object.fromEntries(sortedEntries(value).map(([key, item]) => [key, copyOf(item)])) : value;
}
