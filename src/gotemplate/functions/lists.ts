import { compareStrings } from "../bytes.ts";
import { fail } from "../errors.ts";
import { formatValue } from "../format/value.ts";
import { spend } from "../limits.ts";
import { fn, type Functions } from "../signature.ts";
import { asNil, isDeepEqual, isTrue, kindOf, listLike, ListOfLists, StringList, type Value } from "../values.ts";
import { toInt64 } from "./conversion.ts";
import { stringsOf } from "./strings.ts";

// Mirrors sprig v3.3.0: list.go.

export function listFunctions(): Functions {
  const list = fn(["...any"], (items) => items);
  const append = fn(["any", "any"], (items, item) => [...itemsOf(items), item]);
  // Each of these has a `must` twin. In a template the two are alike, since a panic is an error too.
  const twinned: Functions = {
    append,
    push: append,
    prepend: fn(["any", "any"], (items, item) => [item, ...itemsOf(items)]),
    first: fn(["any"], (items) => itemsOf(items)[0] ?? null),
    last: fn(["any"], (items) => itemsOf(items).at(-1) ?? null),
    rest: fn(["any"], (items) => (itemsOf(items).length ? itemsOf(items).slice(1) : asNil([]))),
    initial: fn(["any"], (items) => (itemsOf(items).length ? itemsOf(items).slice(0, -1) : asNil([]))),
    reverse: fn(["any"], (items) => itemsOf(items).toReversed()),
    compact: fn(["any"], (items) => itemsOf(items).filter(isTrue)),
    uniq: fn(["any"], (items) => unique(itemsOf(items))),
    without: fn(["any", "...any"], (items, unwanted) => itemsOf(items).filter((item) => !has(unwanted, item))),
    has: fn(["any", "any"], (item, items) => items !== null && has(itemsOf(items), item)),
    slice: fn(["any", "...any"], (items, bounds) => slice(itemsOf(items), bounds)),
    chunk: fn(["int", "any"], (size, items) => chunk(itemsOf(items), size)),
  };
  const twins = Object.entries(twinned).map(([name, twin]) => [`must${name[0]?.toUpperCase()}${name.slice(1)}`, twin]);
  return {
    ...twinned,
    ...(Object.fromEntries(twins) as Functions),
    list,
    tuple: list,
    concat: fn(["...any"], (lists) => {
      const items = ([] as Value[]).concat(...lists.map(itemsOf));
      spend(items.length);
      return items.length ? items : asNil([]);
    }),
    // A list that holds strings by type, such as the result of `splitList`, is sorted in place.
    sortAlpha: fn(["any"], (items) =>
      Array.isArray(items) ? stringsOf(items).sort(compareStrings) : StringList.of(formatValue(items)),
    ),
  };
}

function itemsOf(value: Value): Value[] {
  if (!Array.isArray(value)) fail(`expected a list; got ${kindOf(value)}`);
  spend(value.length / 16);
  return value;
}

function has(items: readonly Value[], wanted: Value): boolean {
  return items.some((item) => isDeepEqual(item, wanted));
}

function unique(items: readonly Value[]): Value[] {
  const scalars = new Set<Value>();
  const others: Value[] = [];
  return items.filter((item) => {
    if (typeof item !== "object") return !scalars.has(item) && scalars.add(item);
    return !has(others, item) && others.push(item);
  });
}

function slice(items: Value[], bounds: readonly Value[]): Value {
  if (!items.length) return null;
  const [start = 0, end = items.length] = bounds.map((bound) => Number(toInt64(bound)));
  if (start < 0 || end < start || end > items.length) fail("slice index out of bounds");
  return listLike(items, items.slice(start, end));
}

function chunk(items: readonly Value[], size: number): Value {
  const count = Math.floor((items.length - 1) / size) + 1;
  if (size === 0 || count < 0 || (size < 0 && count > 0 && items.length !== 1)) fail("len out of range");
  const width = Math.abs(size);
  return ListOfLists.from({ length: count }, (_, index) => items.slice(index * width, (index + 1) * width));
}
