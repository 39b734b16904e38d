import { hash } from "node:crypto";
import { isObject, type Json, type JsonObject, listAt, valueAt, withSortedKeys } from "../../support/json.ts";

/** An entry of `dependencies`, with its fields in the order in which Helm writes them. */
export interface Dependency {
  readonly name: string;
  readonly version?: string;
  readonly repository: string;
  readonly condition?: string;
  readonly tags?: Json[];
  readonly enabled?: true;
  readonly "import-values"?: Json[];
  readonly alias?: string;
}

/** Those of a Chart.yaml, a requirements.yaml or a lock file. */
export function dependenciesIn(metadata: JsonObject): Dependency[] {
  const unlessEmpty = (list: Json[]): Json[] | undefined => (list.length > 0 ? list : undefined);
  return listAt(metadata, "dependencies").map((entry) => ({
    name: textAt(entry, "name"),
    version: textAt(entry, "version") || undefined,
    repository: textAt(entry, "repository"),
    condition: textAt(entry, "condition") || undefined,
    tags: unlessEmpty(listAt(entry, "tags")),
    enabled: valueAt(entry, "enabled") === true || undefined,
    "import-values": unlessEmpty(listAt(entry, "import-values").map(inGoOrder)),
    alias: textAt(entry, "alias") || undefined,
  }));
}

/** Helm reads a number or a boolean into a string field as its text. */
export function textAt(value: Json, key: string): string {
  const found = valueAt(value, key);
  return found === undefined || typeof found === "object" ? "" : String(found);
}

/** The digest that a lock file holds: of the value's JSON, as Go writes it. */
export function lockDigestOf(value: unknown): string {
  const escape = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  const json = JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? Number(item) : item));
  return `sha256:${hash("sha256", json.replace(/[<>&]/g, escape))}`;
}

function inGoOrder(value: Json): Json {
  return isObject(value) ? withSortedKeys(value) : value;
}
