import { type FieldPath, isObject, type Json, type JsonObject, setEntry } from "../support/json.ts";
import type { Parameters } from "./parameters.ts";
import type { Templating } from "./templating.ts";

// Mirrors Argo CD v3.5.1: applicationset/utils/utils.go.

/** A value that is the same for every row, and so is shared among them, or the function that makes it. */
type Compiled<T> = T | ((parameters: Parameters) => T);

/**
 * Prepares an object for rendering with many rows. Each string and each map key is a template of its own.
 * As in Argo CD, null map entries go and numbers become float64.
 */
export function compileObject(
  object: JsonObject,
  path: FieldPath,
  templating: Templating,
): (parameters: Parameters) => JsonObject {
  const compiled = compileMap(object, path, templating);
  return (parameters) => evaluate(compiled, parameters);
}

function compileValue(value: Json, path: FieldPath, templating: Templating): Compiled<Json> {
  if (typeof value === "string") return compileText(value, path, templating);
  if (isObject(value)) return compileMap(value, path, templating);
  if (!Array.isArray(value)) return typeof value === "bigint" ? Number(value) : value;
  const items = value.map((item, index) => compileValue(item, [...path, index], templating));
  return foldConstant(items, (parameters) => items.map((item) => evaluate(item, parameters)));
}

function compileMap(object: JsonObject, path: FieldPath, templating: Templating): Compiled<JsonObject> {
  const keys = Object.keys(object).filter((key) => (object[key] ?? null) !== null);
  const names = keys.map((key) => compileText(key, [...path, key], templating));
  const values = keys.map((key) => compileValue(object[key] ?? null, [...path, key], templating));
  return foldConstant([...names, ...values], (parameters) => {
    const result: JsonObject = {};
    names.forEach((name, index) =>
      setEntry(result, evaluate(name, parameters), evaluate(values[index] ?? null, parameters)),
    );
    return result;
  });
}

function compileText(text: string, path: FieldPath, templating: Templating): Compiled<string> {
  return text.includes("{{") ? (parameters) => templating.renderText(text, parameters, path) : text;
}

function foldConstant<T>(parts: readonly unknown[], build: (parameters: Parameters) => T): Compiled<T> {
  return parts.some((part) => typeof part === "function") ? build : build({});
}

function evaluate<T extends Json>(compiled: Compiled<T>, parameters: Parameters): T {
  return typeof compiled === "function" ? compiled(parameters) : compiled;
}
