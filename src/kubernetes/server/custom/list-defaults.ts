import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from "../../../support/json.ts";
import { groupVersionOf } from "../../identity.ts";
import { prune } from "./prune.ts";
import { childSchemaOf, type Schema, schemaOf } from "./schema.ts";

/** A custom resource as the server stores it, and the paths of the defaults inside its atomic lists and maps. */
export function atomicDefaultsOf(object: JsonObject, crd: JsonObject): { stored: JsonObject; paths: FieldPath[] } {
  const root = { ...schemaOf(crd, groupVersionOf(object).version), "x-kubernetes-embedded-resource": true };
  const stored = prune(object, root, { keepsNulls: false }).value as JsonObject;
  const defaultedPaths = (
    value: Json | undefined,
    schema: Schema | undefined,
    path: FieldPath,
    isInside: boolean,
  ): FieldPath[] => {
    if (!schema || value === null) return [];
    if ((valueAt(object, ...path) ?? null) === null) return isInside ? [path] : [];
    const isAtomic = Array.isArray(value)
      ? schema["x-kubernetes-list-type"] !== "map"
      : schema["x-kubernetes-map-type"] === "atomic";
    const keys = Array.isArray(value) ? [...value.keys()] : isObject(value) ? Object.keys(value) : [];
    return keys.flatMap((key) =>
      defaultedPaths(valueAt(value, key), childSchemaOf(schema, key), [...path, key], isInside || isAtomic),
    );
  };
  return { stored, paths: defaultedPaths(stored, root, [], false) };
}
