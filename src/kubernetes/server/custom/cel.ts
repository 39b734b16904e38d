import vm from "node:vm";
import { EvaluationError, Optional, type ParseResult } from "@marcbachmann/cel-js";
import { isObject, type Json, listAt, stringAt, toJsonText, valueAt } from "../../../model/json.ts";
import { MAX_CEL_MS } from "../../../model/limits.ts";
import { once, remember } from "../../../model/memo.ts";
import type { Field } from "../field.ts";
import { ArgumentError, createEnvironment, MATCHES } from "./cel-library.ts";
import { celNamesOf, codeOf, splitLiterals } from "./cel-names.ts";
import { childOf, hasProperty, isText, listKeysOf, type Schema } from "./schema.ts";

/** Which rules to run: those that every version must pass, or those that compare it with the one before, or both. */
export interface RuleSelection {
  readonly plain: boolean;
  readonly transitions: boolean;
}

const environment = once(createEnvironment);
const sandbox = once(() => ({ context: vm.createContext({}), script: new vm.Script("run()") }));
const programs = new Map<string, ParseResult>();

/** Runs a schema's `x-kubernetes-validations`. A rule that we cannot evaluate, or that takes too long, is passed over. */
export function applyRules(field: Field, old: Json | undefined, schema: Schema, selection: RuleSelection): void {
  const { context, script } = sandbox();
  context.run = () => visit(field, old, schema, selection);
  try {
    // The evaluator is synchronous, so only V8 can interrupt it.
    script.runInContext(context, { timeout: MAX_CEL_MS });
  } catch (error) {
    if (stringAt(error, "code") !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
  }
}

function visit(field: Field, old: Json | undefined, schema: Schema, selection: RuleSelection): void {
  const { value } = field;
  if (value === undefined || value === null) return;
  const self = once(() => toCel(value, schema));
  for (const rule of listAt(schema, "x-kubernetes-validations").filter(isObject)) {
    const source = stringAt(rule, "rule") ?? "";
    const isTransition = /\boldSelf\b/.test(codeOf(source));
    const hasOld = old !== undefined && old !== null;
    if (isTransition ? !selection.transitions || !(hasOld || rule.optionalOldSelf === true) : !selection.plain)
      continue;
    const requirement = breach(rule, () => {
      const oldSelf = isTransition && hasOld ? toCel(old, schema) : undefined;
      return { self: self(), oldSelf: rule.optionalOldSelf === true ? Optional.of(oldSelf) : (oldSelf ?? null) };
    });
    if (requirement) field.refuse(requirement);
  }
  const olderOf = counterparts(old, schema);
  for (const item of field.items) {
    const child = childOf(schema, item.key);
    if (child) visit(item, olderOf(item), child, selection);
  }
}

function breach(rule: Schema, variables: () => Record<string, unknown>): string | undefined {
  const source = (stringAt(rule, "rule") ?? "").trim();
  try {
    if (evaluate(source, variables()) !== false) return undefined;
  } catch (error) {
    // Any other error may be a gap in our evaluator. These two the server meets too, and refuses the object for.
    if (error instanceof ArgumentError) return `has a value that a rule of its CRD cannot read: ${source}`;
    const lacksField = error instanceof EvaluationError && error.code === "no_such_key";
    return lacksField ? `lacks a field that a rule of its CRD reads: ${source}` : undefined;
  }
  return `breaks a rule of its CRD: ${stringAt(rule, "message")?.trim() || source}`;
}

function evaluate(source: string, variables: Record<string, unknown>): unknown {
  const program = remember(programs, source, () => {
    const parts = splitLiterals(source).map((part, index) =>
      index % 2 ? part : part.replace(/\.matches\s*\(/g, `.${MATCHES}(`),
    );
    return environment().parse(parts.join(""));
  });
  return program(variables);
}

/** Finds an item's older self. Only lists with keys have such a thing. */
function counterparts(old: Json | undefined, schema: Schema): (item: Field) => Json | undefined {
  if (!Array.isArray(old)) return (item) => valueAt(old, item.key ?? "");
  const keys = listKeysOf(schema) ?? [];
  const byIdentity = new Map(keys.length > 0 ? old.map((item) => [identityOf(item, keys), item]) : []);
  return (item) => byIdentity.get(identityOf(item.value, keys));
}

function identityOf(item: Json | undefined, keys: readonly string[]): string {
  return toJsonText(keys.length > 0 ? keys.map((key) => valueAt(item, key)) : item);
}

/** CEL tells integers from doubles, and times from strings, by the schema. */
function toCel(value: Json | undefined, schema: Schema): unknown {
  if (typeof value === "number") return schema.type !== "number" && Number.isInteger(value) ? BigInt(value) : value;
  if (isText(value)) return typedText(value, schema);
  if (Array.isArray(value)) return value.map((item) => toCel(item, childOf(schema, 0) ?? {}));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const isProperty = hasProperty(schema, key);
    if (item === null && isProperty) return [];
    const converted = toCel(item, childOf(schema, key) ?? {});
    return (isProperty ? celNamesOf(key) : [key]).map((name) => [name, converted] as const);
  });
  return new Map(entries);
}

function typedText(text: string, { format }: Schema): unknown {
  if (format === "date-time" || format === "date") return new Date(text);
  if (format === "duration") return evaluate("duration(self)", { self: text, oldSelf: null });
  return format === "byte" ? new Uint8Array(Buffer.from(text, "base64")) : text;
}
