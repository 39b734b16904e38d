import { formatPath, wrongType } from "../kubernetes/server/problem.ts";
import { type FieldPath, isObject, type Json, type JsonObject } from "../support/json.ts";
import { FieldError } from "./field-error.ts";

// Mirrors Go 1.26: src/encoding/json/decode.go, src/encoding/json/encode.go.

/** Describes a Go type: which JSON it accepts, and which fields survive unmarshalling and marshalling. */
export type GoShape =
  | "string"
  | "boolean"
  | "integer"
  | "integer or string"
  /** Anything, kept exactly as it is. */
  | "raw"
  | { readonly list: GoShape }
  | { readonly map: GoShape }
  | { readonly fields: Readonly<Record<string, GoShape>> }
  /** A field that is written even when it is empty: a pointer, or one without `omitempty`. */
  | { readonly kept: GoShape };

/** What is left of a value once Go has read and rewritten it: no unknown fields, no nulls and no empty optional fields. */
export function conform(value: Json | undefined, shape: GoShape, path: FieldPath = []): Json {
  if (value === null || value === undefined) return zeroOf(shape);
  if (typeof shape === "string") return conformScalar(value, shape, path);
  if ("kept" in shape) return conform(value, shape.kept, path);
  if ("list" in shape) {
    if (!Array.isArray(value)) throw mismatch(path, "a list", value);
    return value.map((item, index) => conform(item, shape.list, [...path, index]));
  }
  if (!isObject(value)) throw mismatch(path, "a map", value);
  if ("map" in shape) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [key, conform(item, shape.map, [...path, key])]));
  }
  const result: JsonObject = {};
  for (const key in value) {
    const field = Object.hasOwn(shape.fields, key) ? shape.fields[key] : undefined;
    if (field === undefined || value[key] === null || value[key] === undefined) continue;
    const item = conform(value[key], field, [...path, key]);
    const isKept = typeof field === "string" ? field === "raw" : "kept" in field || "fields" in field;
    if (isKept || !isZero(item)) result[key] = item;
  }
  return result;
}

/** Go's idea of empty: `""`, `false`, `0`, or a list or map with nothing in it. */
export function isZero(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? Object.keys(value).length === 0 : !value;
}

function conformScalar(value: Json, shape: GoShape & string, path: FieldPath): Json {
  const isInteger = Number.isInteger(value) || typeof value === "bigint";
  if (shape === "raw" || typeof value === shape) return value;
  if (shape === "integer" && isInteger) return value;
  if (shape === "integer or string" && (isInteger || typeof value === "string")) return value;
  throw mismatch(path, shape.startsWith("integer") ? `an ${shape}` : `a ${shape}`, value);
}

function zeroOf(shape: GoShape): Json {
  if (typeof shape === "object") return "list" in shape ? [] : {};
  return { string: "", boolean: false, integer: 0, "integer or string": 0, raw: null }[shape];
}

function mismatch(path: FieldPath, expected: string, value: Json): FieldError {
  return new FieldError(path, `${formatPath(path) || "The value"} ${wrongType(expected, value)}.`);
}
