import type { Hunk } from "../model/application-change.ts";
import {
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  stringAt,
  toJsonText,
  valueAt,
} from "../support/json.ts";

/** New optional fields break nothing, so only so many are named. */
const NEW_FIELDS_SHOWN = 8;
const NOT_CONSTRAINTS = new Set(["description", "title", "example", "externalDocs", "properties", "required", "type"]);

/** A CRD less its schemas, which `schemaHunks` sums up. */
export function withoutSchemas(crd: JsonObject): JsonObject {
  const versions = valueAt(crd, "spec", "versions");
  if (!Array.isArray(versions)) return crd;
  const bare = (version: Json): Json => {
    if (!isObject(version)) return version;
    const { schema: _schema, ...rest } = version;
    return rest;
  };
  return { ...crd, spec: { ...objectAt(crd, "spec"), versions: versions.map(bare) } };
}

/** What is shown of a new CRD in place of its whole body. */
export function scopeAndVersionsOf(crd: JsonObject): JsonObject {
  return { scope: valueAt(crd, "spec", "scope"), versions: [...schemasOf(crd).keys()].join(", ") };
}

/** For each version on both sides, a line for each field that goes, changes its constraints, or comes. */
export function schemaHunks(before: JsonObject, after: JsonObject): Hunk[] {
  const old = schemasOf(before);
  return [...schemasOf(after)].flatMap(([version, schema]) => {
    const previous = old.get(version);
    if (!previous) return [];
    const found: Found = { risky: [], optional: [] };
    compareSchemas({ schema: previous, required: false }, { schema, required: false }, "", found);
    const more = found.optional.length - NEW_FIELDS_SHOWN;
    const lines = [...found.risky, ...found.optional.slice(0, NEW_FIELDS_SHOWN)];
    if (more > 0) lines.push(`+… and ${more} more optional`);
    return lines.length > 0 ? [{ place: `fields of ${version}`, lines }] : [];
  });
}

interface Property {
  readonly schema: JsonObject;
  readonly required: boolean;
}

interface Found {
  readonly risky: string[];
  readonly optional: string[];
}

function schemasOf(crd: JsonObject): Map<string, JsonObject> {
  const versions = listAt(crd, "spec", "versions");
  return new Map(
    versions.map((entry) => [stringAt(entry, "name") ?? "", objectAt(entry, "schema", "openAPIV3Schema")]),
  );
}

function compareSchemas(before: Property, after: Property, path: string, found: Found): void {
  const [was, is] = [describe(path, before), describe(path, after)];
  if (was !== is) found.risky.push(`-${was}`, `+${is}`);
  const [old, current] = [childrenOf(before.schema), childrenOf(after.schema)];
  for (const [step, property] of old) if (!current.has(step)) found.risky.push(`-${describe(path + step, property)}`);
  for (const [step, property] of current) {
    const previous = old.get(step);
    if (previous) compareSchemas(previous, property, path + step, found);
    else found[property.required ? "risky" : "optional"].push(`+${describe(path + step, property)}`);
  }
}

function childrenOf(schema: JsonObject): Map<string, Property> {
  const required = new Set(listAt(schema, "required"));
  const children = new Map<string, Property>();
  for (const [name, child] of Object.entries(objectAt(schema, "properties"))) {
    children.set(`.${name}`, { schema: objectAt(child), required: required.has(name) });
  }
  if (isObject(schema.items)) children.set("[]", { schema: schema.items, required: false });
  if (isObject(schema.additionalProperties))
    children.set(".*", { schema: schema.additionalProperties, required: false });
  return children;
}

function describe(path: string, { schema, required }: Property): string {
  const isChild = (key: string): boolean =>
    (key === "items" || key === "additionalProperties") && isObject(schema[key]);
  const constraints = Object.keys(schema)
    .filter((key) => !NOT_CONSTRAINTS.has(key) && !isChild(key))
    .sort()
    .map((key) => `${key} ${toJsonText(schema[key])}`);
  return `${path || "."}: ${[stringAt(schema, "type") ?? "any", ...(required ? ["required"] : []), ...constraints].join(", ")}`;
}
