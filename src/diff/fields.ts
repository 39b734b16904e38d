import { type FieldPath, isEqual, isObject, type Json, type JsonObject, toJsonText, valueAt } from "../support/json.ts";

export interface FieldValue {
  readonly path: FieldPath;
  readonly value: Json;
}

/** One difference between two objects. A list item may have another index on each side. */
export interface FieldEdit {
  readonly before: FieldValue | undefined;
  readonly after: FieldValue | undefined;
  /** The map or list that holds it, with list items named: `spec.ports[http]`. */
  readonly place: string;
  /** Its key in that map. Undefined for a list's item, or its order. */
  readonly key: string | undefined;
  /** The list's items changed places. The values are then their names. */
  readonly reordered?: true;
}

/** Maps whose entries are compared one by one even if one side lacks the map, so that each can be folded or shown. */
const OPEN_MAPS = new Set(["labels", "annotations", "data", "stringData"]);

/** What tells a list's items apart, the best first. */
const NAMING_KEYS = [
  "name",
  "key",
  "secretKey",
  "alert",
  "record",
  "containerPort",
  "port",
  "mountPath",
  "host",
  "path",
  "chart",
  "cluster",
  "resources",
  "kind",
  "type",
];

/** The smallest fields in which two objects differ, in the order of their sorted keys. */
export function fieldEdits(before: JsonObject, after: JsonObject): FieldEdit[] {
  const edits: FieldEdit[] = [];
  compareMaps({ path: [], value: before }, { path: [], value: after }, "", edits);
  return edits;
}

export function childPlace(parent: string, key: string): string {
  if (!/^[\w-]+$/.test(key)) return `${parent}[${key}]`;
  return parent ? `${parent}.${key}` : key;
}

function compareMaps(before: FieldValue, after: FieldValue, place: string, edits: FieldEdit[]): void {
  const keys = new Set([before, after].flatMap(({ value }) => Object.keys(value as JsonObject)));
  for (const key of [...keys].sort()) {
    const [was, is] = [child(before, key), child(after, key)];
    if (isEqual(was?.value, is?.value)) continue;
    const orEmpty = (parent: FieldValue, field: FieldValue | undefined): FieldValue | undefined =>
      field ?? (OPEN_MAPS.has(key) ? { path: [...parent.path, key], value: {} } : undefined);
    const [left, right] = [orEmpty(before, was), orEmpty(after, is)];
    const found = edits.length;
    if (left && right && isObject(left.value) && isObject(right.value)) {
      compareMaps(left, right, childPlace(place, key), edits);
    } else if (was && is && isListOfMaps(was.value) && isListOfMaps(is.value)) {
      compareLists(itemsOf(was), itemsOf(is), childPlace(place, key), edits);
    }
    if (edits.length === found) edits.push({ before: was, after: is, place, key });
  }
}

interface Item extends FieldValue {
  readonly label: string;
  /** Unique in its list. */
  readonly identity: string;
}

function compareLists(before: readonly Item[], after: readonly Item[], place: string, edits: FieldEdit[]): void {
  const partners = pairItems(before, after);
  const kept = new Set(partners.values());
  const [oldOrder, newOrder] = [
    before.filter((item) => kept.has(item)),
    after.flatMap((item) => partners.get(item) ?? []),
  ];
  if (oldOrder.some((item, index) => item !== newOrder[index])) {
    const names = (items: Item[]): FieldValue => ({
      path: (items[0] as Item).path.slice(0, -1),
      value: items.map(({ label }) => label),
    });
    edits.push({ before: names(oldOrder), after: names(newOrder), place, key: undefined, reordered: true });
  }
  for (const item of before) if (!kept.has(item)) edits.push({ before: item, after: undefined, place, key: undefined });
  for (const item of after) {
    const partner = partners.get(item);
    if (partner) compareMaps(partner, item, `${place}[${item.label}]`, edits);
    else edits.push({ before: undefined, after: item, place, key: undefined });
  }
}

/** For each new item, the old one that it continues: by identity, and then, for those with no `name`, by order. */
function pairItems(before: readonly Item[], after: readonly Item[]): Map<Item, Item> {
  const unpaired = new Map(before.map((item) => [item.identity, item]));
  const partners = new Map<Item, Item>();
  for (const item of after) {
    const partner = unpaired.get(item.identity);
    if (partner) partners.set(item, partner);
    unpaired.delete(item.identity);
  }
  const isNameless = ({ value }: Item): boolean => valueAt(value, "name") === undefined;
  const gone = [...unpaired.values()].filter(isNameless);
  const come = after.filter((item) => !partners.has(item) && isNameless(item));
  if (gone.length === come.length) come.forEach((item, index) => partners.set(item, gone[index] as Item));
  return partners;
}

function itemsOf(list: FieldValue): Item[] {
  const values = list.value as JsonObject[];
  const names = values.map(nameOf);
  const uses = new Map<string | undefined, number>();
  for (const name of names) uses.set(name, (uses.get(name) ?? 0) + 1);
  const copies = new Map<string, number>();
  return values.map((value, index) => {
    const name = uses.get(names[index]) === 1 ? names[index] : undefined;
    const identity = name ?? toJsonText(value);
    copies.set(identity, (copies.get(identity) ?? 0) + 1);
    const label = names[index] ?? String(index);
    return { path: [...list.path, index], value, label, identity: `${copies.get(identity)} ${identity}` };
  });
}

function nameOf(item: JsonObject): string | undefined {
  for (const value of [...NAMING_KEYS.map((key) => valueAt(item, key)), valueAt(item, "metadata", "name")]) {
    const parts = [value].flat().filter((part) => typeof part === "string" || typeof part === "number");
    if (parts.length > 0) return parts.join(",");
  }
  return undefined;
}

function child({ path, value }: FieldValue, key: string): FieldValue | undefined {
  const found = valueAt(value, key);
  return found === undefined ? undefined : { path: [...path, key], value: found };
}

function isListOfMaps(value: Json): boolean {
  return Array.isArray(value) && value.every(isObject);
}
