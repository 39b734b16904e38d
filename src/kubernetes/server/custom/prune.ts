import { type FieldPath, isObject, type Json, type JsonObject, objectAt } from "../../../support/json.ts";
import { childSchemaOf, type Schema } from "./schema.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning/algorithm.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting/algorithm.go.

const RESOURCE_FIELDS = new Set(["apiVersion", "kind", "metadata"]);

interface Pruning {
  readonly unknown: FieldPath[];
  readonly path: (string | number)[];
  readonly keepsNulls: boolean;
}

/** A value as the server validates it: less unknown fields and the nulls that its schema does not allow, with defaults. */
export function prune(
  value: Json,
  schema: Schema,
  options: { keepsNulls: boolean },
): { value: Json; unknown: FieldPath[] } {
  const pruning: Pruning = { unknown: [], path: [], ...options };
  return { value: pruneValue(value, schema, pruning, false), unknown: pruning.unknown };
}

function pruneValue(value: Json, schema: Schema, pruning: Pruning, inPreservedList: boolean): Json {
  const preserves = inPreservedList || schema["x-kubernetes-preserve-unknown-fields"] === true;
  if (isObject(value)) return pruneMap(value, schema, pruning, preserves);
  const itemSchema = childSchemaOf(schema, 0);
  if (!Array.isArray(value) || !itemSchema) return value;
  return value.map((item, index) =>
    pruneChild(index, withDefault(item, itemSchema) ?? null, itemSchema, pruning, preserves),
  );
}

function pruneChild(
  key: string | number,
  value: Json,
  schema: Schema,
  pruning: Pruning,
  inPreservedList = false,
): Json {
  pruning.path.push(key);
  const result = pruneValue(value, schema, pruning, inPreservedList);
  pruning.path.pop();
  return result;
}

function pruneMap(map: JsonObject, schema: Schema, pruning: Pruning, preserves: boolean): JsonObject {
  const isResource = schema["x-kubernetes-embedded-resource"] === true;
  const entries: [string, Json][] = [];
  for (const key of new Set([...Object.keys(map), ...Object.keys(objectAt(schema, "properties"))])) {
    const written = Object.hasOwn(map, key) ? map[key] : undefined;
    const child = isResource && RESOURCE_FIELDS.has(key) ? undefined : childSchemaOf(schema, key);
    if (child) {
      const value = withDefault(written, child);
      if (value !== undefined) entries.push([key, pruneChild(key, value, child, pruning)]);
      else if (written === null && pruning.keepsNulls) entries.push([key, null]);
    } else if (written !== undefined) {
      const isKept = preserves || schema.additionalProperties === true || (isResource && RESOURCE_FIELDS.has(key));
      if (isKept) entries.push([key, written]);
      else pruning.unknown.push([...pruning.path, key]);
    }
  }
  return Object.fromEntries(entries);
}

function withDefault(value: Json | undefined, schema: Schema): Json | undefined {
  if (value === null && schema.nullable === true) return null;
  return value ?? schema.default ?? undefined;
}
