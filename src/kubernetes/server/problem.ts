import { type FieldPath, type Json, type JsonObject, stringAt, toJsonText, valueAt } from "../../support/json.ts";
import type { ApplyMethod } from "./request.ts";

/** One thing that the API server would object to. */
export interface Problem {
  readonly path: FieldPath;
  /** Worded to follow the field's name: "is required", "must be an integer". It never holds the field's value. */
  readonly requirement: string;
  /** What is wrong: the field's value, or its being there at all, or under that key. */
  readonly about: "value" | "key";
  /** False where the server takes the object all the same, though not as its author meant. */
  readonly refused: boolean;
  /** Set for the two problems whose outcome depends on the apply method. */
  readonly sort?: "unknown-field" | "repeat";
  /** For a rule of creation: whether the server waives it when it updates this live object. */
  readonly isWaivedOver?: (live: JsonObject, method: ApplyMethod) => boolean;
}

const SHOWN_LENGTH = 80;
const PUT_IN_QUOTES = " (put it in quotes)";

/** Such as `spec.replicas ("two") must be an integer`. Of a Secret, only the name and type are ever quoted. */
export function describeProblem(problem: Problem, object: JsonObject): string {
  const value = problem.about === "value" ? showValue(object, problem.path) : undefined;
  return [formatPath(problem.path) || "the object", value && `(${value})`, problem.requirement]
    .filter(Boolean)
    .join(" ");
}

/** A scalar, cut short, where it is safe to show. */
export function showValue(object: JsonObject, path: FieldPath): string | undefined {
  const value = valueAt(object, ...path);
  const isSecret = stringAt(object, "kind") === "Secret" && !["type", "metadata.name"].includes(path.join("."));
  if (isSecret || value === undefined || typeof value === "object") return undefined;
  const text = toJsonText(value);
  // Part of a long value could be part of a secret, which masking by whole values would miss.
  return text.length > SHOWN_LENGTH ? undefined : text;
}

export function formatPath(path: FieldPath): string {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return steps.join("").replace(/^\./, "");
}

/** Why a value of the wrong type is refused. YAML reads `no`, `1.10` and `0644` as other than text. */
export function wrongType(expected: string, value: Json): string {
  const remedy = expected === "a string" && typeof value !== "object" ? PUT_IN_QUOTES : "";
  return `must be ${expected}, but is ${typeNameOf(value)}${remedy}`;
}

export function needsQuotes({ requirement }: Problem): boolean {
  return requirement.endsWith(PUT_IN_QUOTES);
}

function typeNameOf(value: Json): string {
  if (value === null) return "null";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return typeof value === "bigint" ? "a number" : `a ${typeof value}`;
}

/** Server-side apply refuses a field that the schema lacks. Argo CD asks for no strictness, so other methods drop it. */
export function unknownField(path: FieldPath, options: { serverSide: boolean }): Problem {
  const effect = options.serverSide ? "which server-side apply does not allow" : "so it will be dropped";
  return {
    path,
    requirement: `is not a known field, ${effect}`,
    about: "key",
    refused: options.serverSide,
    sort: "unknown-field",
  };
}

export function isUnderAny(path: FieldPath, prefixes: readonly FieldPath[]): boolean {
  return prefixes.some((prefix) => prefix.every((step, index) => step === path[index]));
}

export function isRepeat({ sort }: Problem): boolean {
  return sort === "repeat";
}
