import type { Hunk, Tightening } from "../model/application-change.ts";
import {
  isEqual,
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

/** These only lift limits, or say how a list is merged. */
const NOT_LIMITS = /^(?:nullable|x-kubernetes-(?:preserve-unknown-fields|int-or-string|map-type|embedded-resource))$/;

/** Heads the hunks that sum up a CRD's schema. */
export const SCHEMA_PLACE = "fields of ";

/** A CRD less its schemas, which `schemaChanges` sums up. */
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
export function schemaChanges(before: JsonObject, after: JsonObject): { hunks: Hunk[]; tightened: Tightening[] } {
  const old = schemasOf(before);
  const tightened = new Map<string, Tightening["type"]>();
  const hunks = [...schemasOf(after)].flatMap(([version, schema]) => {
    const previous = old.get(version);
    if (!previous) return [];
    const found: Found = { risky: [], optional: [], tightened };
    compareSchemas({ schema: previous, required: false }, { schema, required: false }, "", found);
    const more = found.optional.length - NEW_FIELDS_SHOWN;
    const lines = [...found.risky, ...found.optional.slice(0, NEW_FIELDS_SHOWN)];
    if (more > 0) lines.push(`+… and ${more} more optional`);
    return lines.length > 0 ? [{ place: SCHEMA_PLACE + version, lines }] : [];
  });
  // Manifests do not set a status.
  const inManifests = [...tightened].filter(([field]) => !/^\.status\b/.test(field));
  return { hunks, tightened: inManifests.map(([field, type]) => ({ field, type })) };
}

interface Property {
  readonly schema: JsonObject;
  readonly required: boolean;
}

interface Found {
  readonly risky: string[];
  readonly optional: string[];
  readonly tightened: Map<string, Tightening["type"]>;
}

function schemasOf(crd: JsonObject): Map<string, JsonObject> {
  const versions = listAt(crd, "spec", "versions");
  return new Map(
    versions.map((entry) => [stringAt(entry, "name") ?? "", objectAt(entry, "schema", "openAPIV3Schema")]),
  );
}

function compareSchemas(before: Property, after: Property, path: string, found: Found): void {
  if (before.required === after.required && hasSameConstraints(before.schema, after.schema)) return;
  const [was, is] = [describe(path, before), describe(path, after)];
  if (was !== is) found.risky.push(`-${was}`, `+${is}`);
  const tightening = was === is ? undefined : tighteningOf(before, after);
  if (tightening) found.tightened.set(path || ".", tightening);
  const [old, current] = [childrenOf(before.schema), childrenOf(after.schema)];
  for (const [step, property] of old) {
    if (current.has(step)) continue;
    found.risky.push(`-${describe(path + step, property)}`);
    found.tightened.set(path + step, "dropped");
  }
  for (const [step, property] of current) {
    const previous = old.get(step);
    if (previous) compareSchemas(previous, property, path + step, found);
    else found[property.required ? "risky" : "optional"].push(`+${describe(path + step, property)}`);
    if (!previous && isNeeded(property)) found.tightened.set(path + step, "required");
  }
}

/** A quick test for the fields that a release leaves alone, or only describes in other words. Those are most. */
function hasSameConstraints(before: Json | undefined, after: Json | undefined): boolean {
  if (before === after) return true;
  if (!isObject(before) || !isObject(after)) return false;
  return hasSameEntries(before, after, (key, was, is) => {
    if (key === "items" || key === "additionalProperties") return hasSameConstraints(was, is);
    if (key !== "properties" || !isObject(was) || !isObject(is))
      return key === "description" || was === is || toJsonText(was) === toJsonText(is);
    return hasSameEntries(was, is, (_, old, current) => hasSameConstraints(old, current));
  });
}

function hasSameEntries(
  before: JsonObject,
  after: JsonObject,
  isSame: (key: string, was: Json | undefined, is: Json | undefined) => boolean,
): boolean {
  const keys = Object.keys(after);
  const hasSameKeys = keys.length === Object.keys(before).length && keys.every((key) => Object.hasOwn(before, key));
  return hasSameKeys && keys.every((key) => isSame(key, before[key], after[key]));
}

/** The API server fills in a default before it checks what is required. */
function isNeeded({ schema, required }: Property): boolean {
  return required && schema.default === undefined;
}

function tighteningOf(before: Property, after: Property): Tightening["type"] | undefined {
  if (isNeeded(after) && !isNeeded(before)) return "required";
  const keys = Object.keys({ ...before.schema, ...after.schema }).filter(
    (key) =>
      key === "type" || (key !== "default" && isConstraint(key, after.schema) && isConstraint(key, before.schema)),
  );
  if (keys.some((key) => acceptsLess(key, before.schema[key], after.schema[key]))) return "restricted";
  return isEqual(before.schema.default, after.schema.default) ? undefined : "default";
}

/** Whether one keyword of a schema may refuse a value that it accepted before. */
function acceptsLess(key: string, was: Json | undefined, is: Json | undefined): boolean {
  if (isEqual(was, is)) return false;
  if (NOT_LIMITS.test(key)) return was === true;
  if (is === undefined || (key === "x-kubernetes-list-type" && is === "atomic")) return false;
  if (was === undefined) return true;
  if (key.startsWith("max")) return Number(is) < Number(was);
  if (key.startsWith("min")) return Number(is) > Number(was);
  const hasMore = (one: Json[], other: Json[]): boolean => one.some((a) => !other.some((b) => isEqual(a, b)));
  if (key === "enum") return hasMore(listAt(was), listAt(is));
  const rulesOf = (list: Json): Json[] => listAt(list).map((entry) => stringAt(entry, "rule") ?? "");
  return key !== "x-kubernetes-validations" || hasMore(rulesOf(is), rulesOf(was));
}

function isConstraint(key: string, schema: JsonObject): boolean {
  const isChild = (key === "items" || key === "additionalProperties") && isObject(schema[key]);
  return !NOT_CONSTRAINTS.has(key) && !isChild;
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
  const constraints = Object.keys(schema)
    .filter((key) => isConstraint(key, schema))
    .sort()
    .map((key) => `${key} ${toJsonText(schema[key])}`);
  return `${path || "."}: ${[stringAt(schema, "type") ?? "any", ...(required ? ["required"] : []), ...constraints].join(", ")}`;
}
