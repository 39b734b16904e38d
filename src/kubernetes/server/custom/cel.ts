import { EvaluationError, Optional, type ParseResult } from "@marcbachmann/cel-js";
import { isObject, type Json, listAt, stringAt, toJsonText, valueAt } from "../../../support/json.ts";
import { memoize, once } from "../../../support/memo.ts";
import { sharedCache } from "../../../support/shared-cache.ts";
import type { Field } from "../field.ts";
import { ArgumentError, createEnvironment, withOwnMethods } from "./cel-library.ts";
import { celNamesOf, codeOf, splitLiterals } from "./cel-names.ts";
import { childSchemaOf, hasProperty, isText, listKeysOf, type Schema } from "./schema.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/validation.go.

/** Which rules to run: those that every version must pass, or those that compare it with the one before, or both. */
export interface RuleSelection {
  readonly plain: boolean;
  readonly transitions: boolean;
}

const RUN_TIME_ERRORS = new Set([
  "division_by_zero",
  "modulo_by_zero",
  "numeric_overflow",
  "index_out_of_bounds",
  "int_conversion_error",
  "uint_conversion_error",
  "optional_value_missing",
]);

const environment = once(createEnvironment);
const programs = sharedCache<string, ParseResult>();

/** Runs a schema's `x-kubernetes-validations`. A rule that we cannot evaluate is passed over. */
export function applyRules(field: Field, old: Json | undefined, schema: Schema, selection: RuleSelection): void {
  const { value } = field;
  if (value === undefined || value === null) return;
  const self = once(() => toCel(value, schema));
  for (const rule of listAt(schema, "x-kubernetes-validations").filter(isObject)) {
    const source = stringAt(rule, "rule") ?? "";
    const isTransition = /\boldSelf\b/.test(codeOf(source));
    const hasOld = old !== undefined && old !== null;
    if (isTransition ? !selection.transitions || !(hasOld || rule.optionalOldSelf === true) : !selection.plain)
      continue;
    const requirement = violation(rule, () => {
      const oldSelf = isTransition && hasOld ? toCel(inOrderOf(value, old, schema), schema) : undefined;
      return { self: self(), oldSelf: rule.optionalOldSelf === true ? Optional.of(oldSelf) : (oldSelf ?? null) };
    });
    if (mayDiffer(source, [value, old ?? null], schema))
      field.warn(`was not checked by a rule of its CRD that wetdiff cannot evaluate exactly: ${source.trim()}`);
    else if (requirement) field.refuse(requirement);
  }
  const olderOf = counterparts(old, schema);
  for (const item of field.items) {
    const child = childSchemaOf(schema, item.key);
    if (child) applyRules(item, olderOf(item), child, selection);
  }
}

/**
 * Kubernetes adds sets and keyed lists as a union, indexes strings by code point, and prints a double as Go does. Our
 * evaluator does none of these, which shows only where the rule meets such a value.
 */
function mayDiffer(source: string, values: readonly Json[], schema: Schema): boolean {
  const code = codeOf(source);
  const holds = (isSuch: (value: Json, its: Schema) => boolean): boolean =>
    values.some((value) => someWithin(value, schema, isSuch));
  const added = [...code.matchAll(/(\w+)\s*\+|\+\s*(?:\w+\.)*(\w+)/g)].map(([, left, right]) => left ?? right ?? "");
  const isUnion = (name: string): boolean =>
    listKeysOf((/^(?:self|oldSelf)$/.test(name) ? schema : childSchemaOf(schema, name)) ?? {}) !== undefined;
  return (
    added.some(isUnion) ||
    (/\.(?:indexOf|lastIndexOf|substring)\s*\(/.test(code) &&
      holds((value) => isText(value) && /[\u{10000}-\u{10ffff}]/u.test(value))) ||
    (/\bstring\s*\(/.test(code) &&
      holds((value, { type }) => type === "number" && isPrintedWithExponent(Number(value))))
  );
}

function isPrintedWithExponent(number: number): boolean {
  return number !== 0 && (Math.abs(number) < 1e-4 || Math.abs(number) >= 1e6);
}

function someWithin(value: Json, schema: Schema, isSuch: (value: Json, its: Schema) => boolean): boolean {
  const entries = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  return (
    isSuch(value, schema) ||
    entries.some(([key, item]) => someWithin(item ?? null, childSchemaOf(schema, key) ?? {}, isSuch))
  );
}

function violation(rule: Schema, variables: () => Record<string, unknown>): string | undefined {
  const source = (stringAt(rule, "rule") ?? "").trim();
  try {
    if (evaluate(source, variables()) !== false) return undefined;
  } catch (error) {
    // The server meets these errors too, and refuses the object. Any other may be a gap in our evaluator.
    if (error instanceof ArgumentError) return `has a value that a rule of its CRD cannot read: ${source}`;
    const code = error instanceof EvaluationError ? error.code : "";
    if (code === "no_such_key") return `lacks a field that a rule of its CRD reads: ${source}`;
    return RUN_TIME_ERRORS.has(code)
      ? `makes a rule of its CRD fail (${code.replaceAll("_", " ")}): ${source}`
      : undefined;
  }
  return `breaks a rule of its CRD: ${stringAt(rule, "message")?.trim() || source}`;
}

function evaluate(source: string, variables: Record<string, unknown>): unknown {
  const program = memoize(programs, source, () => {
    const parts = splitLiterals(source).map((part, index) => (index % 2 ? part : withOwnMethods(part)));
    return environment().parse(parts.join(""));
  });
  return program(variables);
}

/** Finds the `oldSelf` of each item. In a list, only `x-kubernetes-list-type: map` gives items one. */
function counterparts(old: Json | undefined, schema: Schema): (item: Field) => Json | undefined {
  if (!Array.isArray(old)) return (item) => valueAt(old, item.key ?? "");
  const keys = listKeysOf(schema) ?? [];
  const byIdentity = new Map(keys.length > 0 ? old.map((item) => [identityOf(item, keys), item]) : []);
  return (item) => byIdentity.get(identityOf(item.value, keys));
}

/** The order of a set or a keyed list is no part of its value, so an old one is put in the order of the new. */
function inOrderOf(current: Json | undefined, old: Json, schema: Schema): Json {
  if (isObject(old)) {
    const entries = Object.entries(old).map(([key, item = null]) => [
      key,
      inOrderOf(valueAt(current, key), item, childSchemaOf(schema, key) ?? {}),
    ]);
    return Object.fromEntries(entries) as Json;
  }
  if (!Array.isArray(old) || !Array.isArray(current)) return old;
  const keys = listKeysOf(schema);
  const places = new Map(keys && current.map((item, place) => [identityOf(item, keys), place]));
  return old
    .map((item, index) => ({ item, place: keys ? (places.get(identityOf(item, keys)) ?? current.length) : index }))
    .sort((a, b) => a.place - b.place)
    .map(({ item, place }) => inOrderOf(current[place], item, childSchemaOf(schema, 0) ?? {}));
}

function identityOf(item: Json | undefined, keys: readonly string[]): string {
  return toJsonText(keys.length > 0 ? keys.map((key) => valueAt(item, key)) : item);
}

/** CEL tells integers from doubles, and times from strings, by the schema. */
function toCel(value: Json | undefined, schema: Schema): unknown {
  if (typeof value === "number") return schema.type !== "number" && Number.isInteger(value) ? BigInt(value) : value;
  if (isText(value)) return typedText(value, schema);
  if (Array.isArray(value)) {
    const items = value.map((item) => toCel(item, childSchemaOf(schema, 0) ?? {}));
    // The evaluator compares a Set in any order, but its members by identity.
    const isSet = listKeysOf(schema)?.length === 0 && items.every((item) => typeof item !== "object");
    return isSet ? new Set(items) : items;
  }
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const isProperty = hasProperty(schema, key);
    if (item === null && isProperty) return [];
    const converted = toCel(item, childSchemaOf(schema, key) ?? {});
    return (isProperty ? celNamesOf(key) : [key]).map((name) => [name, converted] as const);
  });
  return new Map(entries);
}

function typedText(text: string, { format }: Schema): unknown {
  if (format === "date-time" || format === "date") return new Date(text);
  if (format === "duration") return evaluate("duration(self)", { self: text, oldSelf: null });
  return format === "byte" ? new Uint8Array(Buffer.from(text, "base64")) : text;
}
