import { isObject, type Json, type JsonObject } from "../../support/json.ts";
import { memoize, once } from "../../support/memo.ts";
import { sharedCache } from "../../support/shared-cache.ts";
import { isCrdBlock } from "./crd-blocks.ts";
import { dumpYaml } from "./dump.ts";

// A large CRD has tens of thousands of entries, and few different ones. So js-yaml prints each different entry once, and
// this file only puts its lines at their depth.

/** `key: value`, where the value is a scalar or is empty. An entry that opens a block has null. */
interface Entry {
  readonly key: string;
  readonly value: Json;
  /** At the margin. Unset until it is printed. */
  lines?: readonly string[];
  /** Its lines at each place where it has stood. Equal lines are then the very same string, which is quick to compare. */
  placed?: Map<Place, readonly string[]>;
}

/** Where an entry stands in a document. */
interface Place {
  readonly role: "field" | "opening" | "item";
  /** What stands before its first line. The others are indented as far, less the dash of a list's item. */
  readonly start: string;
}

interface PlacedEntry {
  readonly entry: Entry;
  readonly place: Place;
}

/** What stands before a line, with all that can follow from it. */
interface Margin {
  readonly places: Record<Place["role"], Place>;
  /** As wide, with no dash. */
  blank(): Margin;
  indented(): Margin;
  dashed(): Margin;
}

const margins = sharedCache<string, Margin>();
const entries = sharedCache<string, Map<Json, Entry>>();

/** A longer text seldom repeats, and is slow to look up. */
const LONGEST_REPEATED = 4000;
/** A list's item is printed as the value of this key. */
const ITEM = "item";

/** A block that many CRDs have, at one margin. */
interface PlacedBlock {
  readonly placed: readonly Placed[];
  /** Unset until it is printed. */
  lines?: readonly string[];
}

type Placed = PlacedEntry | PlacedBlock;

const placedBlocks = new WeakMap<JsonObject | Json[], Map<Margin, PlacedBlock>>();

/** The lines of `dumpYaml`'s text. */
export function yamlLines(value: Json): string[] {
  const placed = isBlock(value) ? place(value, marginOf(""), []) : [];
  const needed = entriesIn(placed, []);
  const unprinted = new Set<Entry>();
  for (const { entry } of needed) if (!entry.lines) unprinted.add(entry);
  print([...unprinted]);
  return placed.length === 0 || needed.some(dependsOnPlace) ? linesOfDump(value) : linesOf(placed);
}

/** Adds the entries to `found`, but not those of a shared block whose lines are known already. */
function entriesIn(placed: readonly Placed[], found: PlacedEntry[]): PlacedEntry[] {
  for (const part of placed) {
    if ("entry" in part) found.push(part);
    else if (!part.lines) entriesIn(part.placed, found);
  }
  return found;
}

function linesOf(placed: readonly Placed[]): string[] {
  const lines: string[] = [];
  for (const part of placed) {
    const own =
      "entry" in part
        ? memoize((part.entry.placed ??= new Map<Place, readonly string[]>()), part.place, () => linesAt(part))
        : (part.lines ??= linesOf(part.placed));
    for (const line of own) lines.push(line);
  }
  return lines;
}

function linesAt({ entry: { lines = [] }, place: { role, start } }: PlacedEntry): string[] {
  const indent = " ".repeat(start.length - (role === "item" ? "- ".length : 0));
  return lines.map((line, index) => {
    if (index > 0) return line && indent + line;
    if (role === "opening") return start + line.slice(0, -" null".length);
    return start + (role === "item" ? line.slice(`${ITEM}: `.length) : line);
  });
}

function place(block: JsonObject | Json[], first: Margin, placed: Placed[]): Placed[] {
  if (!isCrdBlock(block)) return placeEntries(block, first, placed);
  const byMargin = memoize(placedBlocks, block, () => new Map<Margin, PlacedBlock>());
  placed.push(memoize(byMargin, first, () => ({ placed: placeEntries(block, first, []) })));
  return placed;
}

function placeEntries(block: JsonObject | Json[], first: Margin, placed: Placed[]): Placed[] {
  const rest = first.blank();
  let margin = first;
  if (Array.isArray(block)) {
    for (const item of block) {
      if (isBlock(item)) place(item, margin.dashed(), placed);
      else placed.push({ entry: entryOf(ITEM, item), place: margin.dashed().places.item });
      margin = rest;
    }
    return placed;
  }
  for (const key of Object.keys(block).sort()) {
    const value = block[key];
    if (value === undefined) continue;
    const opens = isBlock(value);
    placed.push({ entry: entryOf(key, opens ? null : value), place: margin.places[opens ? "opening" : "field"] });
    if (opens) place(value, Array.isArray(value) ? rest : rest.indented(), placed);
    margin = rest;
  }
  return placed;
}

function marginOf(start: string): Margin {
  return memoize(margins, start, () => ({
    places: { field: { role: "field", start }, opening: { role: "opening", start }, item: { role: "item", start } },
    blank: once(() => marginOf(" ".repeat(start.length))),
    indented: once(() => marginOf(`${start}  `)),
    dashed: once(() => marginOf(`${start}- `)),
  }));
}

function entryOf(key: string, value: Json): Entry {
  const isRepeated = typeof value === "string" ? value.length <= LONGEST_REPEATED : !Object.is(value, -0);
  if (!isRepeated || (typeof value === "object" && value !== null)) return { key, value };
  const byValue = memoize(entries, key, () => new Map<Json, Entry>());
  return memoize(byValue, value, () => ({ key, value }));
}

/** As the items of one list, since a call of js-yaml costs more than an entry does. */
function print(unprinted: readonly Entry[]): void {
  if (unprinted.length === 0) return;
  const items: string[][] = [];
  // The last item keeps a text with blank lines at its end from closing the document.
  for (const line of linesOfDump([...unprinted.map(({ key, value }) => ({ [key]: value })), null])) {
    if (line.startsWith("- ")) items.push([]);
    items.at(-1)?.push(line.slice(2));
  }
  for (const [index, entry] of unprinted.entries()) entry.lines = items[index];
}

/** `---` is quoted at the margin, a long key stands on its own line, and blank lines at the very end close the document. */
function dependsOnPlace({ entry: { key, lines = [] }, place: { start } }: PlacedEntry): boolean {
  return (start === "" && /^(?:---|\.\.\.)/.test(key)) || lines[0]?.startsWith("? ") || lines.at(-1) === "";
}

function linesOfDump(value: Json): string[] {
  return dumpYaml(value).replace(/\n$/, "").split("\n");
}

function isBlock(value: Json): value is JsonObject | Json[] {
  if (Array.isArray(value)) return value.length > 0;
  if (!isObject(value)) return false;
  for (const key in value) if (value[key] !== undefined) return true;
  return false;
}
