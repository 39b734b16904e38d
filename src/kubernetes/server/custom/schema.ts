import { isObject, type Json, type JsonObject, listAt, objectAt, valueAt } from "../../../support/json.ts";

/** One node of a CRD's `openAPIV3Schema`, as written: nothing about its shape can be assumed. */
export type Schema = JsonObject;

export function crdVersionOf(crd: JsonObject, name: string): JsonObject | undefined {
  return listAt(crd, "spec", "versions")
    .filter(isObject)
    .find((version) => version.name === name);
}

export function schemaOf(crd: JsonObject, version: string): Schema {
  return objectAt(crdVersionOf(crd, version), "schema", "openAPIV3Schema");
}

/** The schema of one key of a map, or of one item of a list. */
export function childSchemaOf(schema: Schema, key: string | number | undefined): Schema | undefined {
  const child =
    typeof key === "string" ? (valueAt(schema, "properties", key) ?? schema.additionalProperties) : schema.items;
  return isObject(child) ? child : undefined;
}

export function hasProperty(schema: Schema, key: string): boolean {
  return Object.hasOwn(objectAt(schema, "properties"), key);
}

/** The fields that tell a list's items apart: none for a set, and undefined for a plain list. */
export function listKeysOf(schema: Schema): string[] | undefined {
  const type = schema["x-kubernetes-list-type"];
  if (type === "map") return listAt(schema, "x-kubernetes-list-map-keys").filter(isText);
  return type === "set" ? [] : undefined;
}

export function isText(value: Json | undefined): value is string {
  return typeof value === "string";
}
