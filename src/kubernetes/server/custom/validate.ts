import { isEqual, isObject, type Json, listAt, stringAt, toJsonText } from "../../../support/json.ts";
import { dnsLabelFromLetter } from "../../names.ts";
import { joinWithOr, matches, refuseRepeats, required } from "../checks.ts";
import type { Field } from "../field.ts";
import { anyCase } from "../kinds/common.ts";
import { wrongType } from "../problem.ts";
import { decode } from "../schema/decode.ts";
import { OBJECT_META } from "../schema/types.ts";
import { hasFormat } from "./formats.ts";
import { compilePattern } from "./patterns.ts";
import { childSchemaOf, isText, listKeysOf, type Schema } from "./schema.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/validation/validation.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype/validation.go.

const MOST_CHOICES_SHOWN = 12;

const isInteger = (value: Json): boolean => Number.isInteger(value) || typeof value === "bigint";
const TYPES = new Map<string, readonly [name: string, test: (value: Json) => boolean]>([
  ["array", ["a list", Array.isArray]],
  ["boolean", ["a boolean", (value) => typeof value === "boolean"]],
  ["integer", ["an integer", isInteger]],
  ["int-or-string", ["an integer or a string", (value) => isInteger(value) || isText(value)]],
  ["number", ["a number", (value) => typeof value === "number" || typeof value === "bigint"]],
  ["object", ["a map", isObject]],
  ["string", ["a string", isText]],
]);

/** Checks a pruned value against its OpenAPI schema. */
export function validate(field: Field, schema: Schema): void {
  const { value } = field;
  if (value === undefined || (value === null && schema.nullable === true)) return;
  const type = TYPES.get(
    schema["x-kubernetes-int-or-string"] === true ? "int-or-string" : (stringAt(schema, "type") ?? ""),
  );
  if (type && !type[1](value)) return field.refuse(wrongType(type[0], value));
  if (value === null) return;

  const choices = listAt(schema, "enum");
  if (choices.length > 0 && !choices.some((choice) => isEqual(choice, value))) {
    const shown =
      choices.length > MOST_CHOICES_SHOWN
        ? "one of the values that its CRD lists"
        : joinWithOr(choices.map((choice) => toJsonText(choice)));
    field.refuse(`must be ${shown}`);
  }
  if (isText(value)) validateText(field, schema);
  else if (field.number !== undefined) validateNumber(field, field.number, schema);
  else if (typeof value === "object") validateCollection(field, schema);
  validateAlternatives(field, schema);
}

function validateText(field: Field, schema: Schema): void {
  const { pattern, format } = schema;
  if (schema.minLength !== undefined || schema.maxLength !== undefined) {
    validateSize(field, [...field.text].length, [schema.minLength, schema.maxLength], "characters");
  }
  if (isText(pattern) && compilePattern(pattern)?.matcher(field.text).find() === false)
    field.refuse(`must match ${pattern}`);
  if (isText(format) && !hasFormat(field.text, format, field.release)) field.refuse(`must be of the format ${format}`);
}

function validateNumber(field: Field, number: number, { minimum, maximum, multipleOf, ...schema }: Schema): void {
  if (typeof minimum === "number" && (schema.exclusiveMinimum ? number <= minimum : number < minimum)) {
    field.refuse(`must be ${schema.exclusiveMinimum ? "more than" : "at least"} ${minimum}`);
  }
  if (typeof maximum === "number" && (schema.exclusiveMaximum ? number >= maximum : number > maximum)) {
    field.refuse(`must be ${schema.exclusiveMaximum ? "less than" : "at most"} ${maximum}`);
  }
  if (typeof multipleOf === "number" && Math.abs(number / multipleOf - Math.round(number / multipleOf)) > 1e-6) {
    field.refuse(`must be a multiple of ${multipleOf}`);
  }
}

function validateCollection(field: Field, schema: Schema): void {
  const { items } = field;
  if (Array.isArray(field.value)) {
    const keys = listKeysOf(schema);
    // Server-side apply removes a keyed list that it has emptied.
    const vanishes = keys && items.length === 0 && Number(schema.minItems) > 0;
    if (vanishes) field.refuseCreation("must not be empty", (_, method) => method === "server-side");
    else validateSize(field, items.length, [schema.minItems, schema.maxItems], "items");
    if (keys) refuseRepeats(items, ...keys);
  } else {
    validateSize(field, items.length, [schema.minProperties, schema.maxProperties], "keys");
    for (const member of listAt(schema, "required")
      .filter(isText)
      .map((name) => field.at(name))) {
      if (member.value === undefined) required()(member);
    }
  }
  for (const item of items) {
    const child = childSchemaOf(schema, item.key);
    if (child) validate(item, child);
  }
  if (schema["x-kubernetes-embedded-resource"] === true && field !== field.root) validateEmbedded(field);
}

/** An object inside another needs its own type, and metadata that can be read. */
function validateEmbedded(field: Field): void {
  for (const key of ["apiVersion", "kind"]) required((part) => validate(part, { type: "string" }))(field.at(key));
  matches(anyCase(dnsLabelFromLetter))(field.at("kind"));
  const { value = null, path, release, validation } = field.at("metadata");
  validation.problems.push(...decode(value, OBJECT_META, { release, serverSide: false, path }).problems);
}

function validateSize(field: Field, size: number, [least, most]: (Json | undefined)[], unit: string): void {
  if (typeof least === "number" && size < least) field.refuse(`must have at least ${least} ${unit}`);
  if (typeof most === "number" && size > most) field.refuse(`must have at most ${most} ${unit}`);
}

function validateAlternatives(field: Field, schema: Schema): void {
  if (!schema.allOf && !schema.anyOf && !schema.oneOf && !schema.not) return;
  const optionsOf = (keyword: string): Schema[] => listAt(schema, keyword).filter(isObject);
  const fits = (option: Schema): boolean => field.dryRun((copy) => validate(copy, option)).length === 0;
  for (const option of optionsOf("allOf")) validate(field, option);
  const [anyOf, oneOf] = [optionsOf("anyOf"), optionsOf("oneOf")];
  if (anyOf.length > 0 && !anyOf.some(fits)) field.refuse(`must ${alternatives("at least one", anyOf)}`);
  if (oneOf.length > 0 && oneOf.filter(fits).length !== 1) field.refuse(`must ${alternatives("exactly one", oneOf)}`);
  if (isObject(schema.not) && fits(schema.not)) field.refuse('has a form that its CRD rules out with "not"');
}

/** Most alternatives only ask for different fields, and then those say it best. */
function alternatives(count: string, options: readonly Schema[]): string {
  const wanted = options.map((option) => listAt(option, "required").filter(isText).join(" with "));
  const isByFields = wanted.every(Boolean) && new Set(wanted).size === wanted.length;
  return isByFields ? `have ${count} of ${joinWithOr(wanted)}` : `fit ${count} of the forms that its CRD allows`;
}
