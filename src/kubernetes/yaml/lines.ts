import { isObject, type Json, type JsonObject } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { sharedCache } from "../../support/shared-cache.ts";
import { dumpYaml } from "./dump.ts";

// A large CRD has tens of thousands of entries, and few different ones. So js-yaml prints each different entry once, and
// this file only puts its lines at their depth.

/** `key: value`, where the value is a scalar or is empty. An entry that opens a block has null. */
interface Entry {
  readonly key: string;
  readonly value: Json;
  /** At the margin. Unset until it is printed. */
  lines?: readonly string[];
}

interface PlacedEntry {
  readonly entry: Entry;
  readonly role: "field" | "opening" | "item";
  /** What stands before its first line, and before the others. */
  readonly start: string;
  readonly indent: string;
}

const entries = sharedCache<string, Map<Json, Entry>>();

/** A longer text seldom repeats, and is slow to look up. */
const LONGEST_REPEATED = 4000;
/** A list's item is printed as the value of this key. */
const ITEM = "item";

/** The lines of `dumpYaml`'s text. */
export function yamlLines(value: Json): string[] {
  const placed: PlacedEntry[] = [];
  if (isBlock(value)) place(value, "", "", placed);
  print([...new Set(placed.map(({ entry }) => entry).filter(({ lines }) => !lines))]);
  if (placed.length === 0 || placed.some(dependsOnPlace)) return linesOfDump(value);
  const lines: string[] = [];
  for (const { entry, role, start, indent } of placed) {
    entry.lines?.forEach((line, index) => {
      if (index > 0) lines.push(line && indent + line);
      else if (role === "opening") lines.push(start + line.slice(0, -" null".length));
      else lines.push(start + (role === "item" ? line.slice(`${ITEM}: `.length) : line));
    });
  }
  return lines;
}

function place(block: JsonObject | Json[], first: string, indent: string, placed: PlacedEntry[]): void {
  const deeper = `${indent}  `;
  let start = first;
  if (Array.isArray(block)) {
    for (const item of block) {
      if (isBlock(item)) place(item, `${start}- `, deeper, placed);
      else placed.push({ entry: entryOf(ITEM, item), role: "item", start: `${start}- `, indent });
      start = indent;
    }
    return;
  }
  for (const key of Object.keys(block).sort()) {
    const value = block[key];
    if (value === undefined) continue;
    const opens = isBlock(value);
    placed.push({ entry: entryOf(key, opens ? null : value), role: opens ? "opening" : "field", start, indent });
    const inner = Array.isArray(value) ? indent : deeper;
    if (opens) place(value, inner, inner, placed);
    start = indent;
  }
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
function dependsOnPlace({ entry: { key, lines = [] }, start }: PlacedEntry): boolean {
  return (start === "" && /^(?:---|\.\.\.)/.test(key)) || lines[0]?.startsWith("? ") || lines.at(-1) === "";
}

function linesOfDump(value: Json): string[] {
  return dumpYaml(value).replace(/\n$/, "").split("\n");
}

function isBlock(value: Json): value is JsonObject | Json[] {
  if (Array.isArray(value)) return value.length > 0;
  return isObject(value) && Object.values(value).some((item) => item !== undefined);
}
