import { toJsonText } from "../../support/json.ts";
import type { Syntax } from "../names.ts";
import type { Field } from "./field.ts";

// The building blocks of the rules in kinds/. Every check skips a missing field, except `required`.

export type Check = (field: Field) => void;

/** Checks for some fields of a map, then for the map as a whole. */
export function fields(table: Readonly<Record<string, Check>>, ...whole: Check[]): Check {
  const entries = Object.entries(table);
  return (field) => {
    if (field.value === undefined) return;
    for (const [key, check] of entries) check(field.at(key));
    for (const check of whole) check(field);
  };
}

/** One check under several names, to spread into a table. */
export function forAll(names: string, check: Check): Record<string, Check> {
  return Object.fromEntries(names.split(" ").map((name) => [name, check]));
}

export function all(...checks: Check[]): Check {
  return (field) => {
    if (field.value !== undefined) for (const check of checks) check(field);
  };
}

export function required(...checks: Check[]): Check {
  const check = all(...checks);
  return (field) => (field.isSet ? check(field) : field.refuse("is required", "key"));
}

/** For Go's pointers, where an empty string is a value like any other. */
export function notEmpty(...checks: Check[]): Check {
  const check = all(...checks);
  return (field) => (field.value === "" ? field.refuse("must not be empty", "key") : check(field));
}

export function forbidden(circumstance: string): Check {
  return (field) => {
    if (field.isSet) field.refuse(`must not be set ${circumstance}`, "key");
  };
}

export function each(...checks: Check[]): Check {
  const check = all(...checks);
  return (field) => field.items.forEach(check);
}

export function keys(syntax: Syntax): Check {
  return each((entry) => {
    const fault = syntax(String(entry.key));
    if (fault) entry.refuse(`is not a valid key: it ${fault}`, "key");
  });
}

/** An empty string counts as missing, except as an item of a list. */
export function matches(syntax: Syntax): Check {
  return (field) => {
    if (typeof field.value !== "string" || (field.value === "" && typeof field.key !== "number")) return;
    const fault = syntax(field.value);
    if (fault) field.refuse(fault);
  };
}

export function oneOf(...allowed: string[]): Check {
  return matches((text) => (allowed.includes(text) ? undefined : `must be ${joinWithOr(allowed)}`));
}

export function between(least: number, most = Infinity): Check {
  const requirement = most === Infinity ? `must be at least ${least}` : `must be between ${least} and ${most}`;
  return (field) => {
    const { number } = field;
    if (number !== undefined && (number < least || number > most)) field.refuse(requirement);
  };
}

export const notNegative: Check = between(0);
export const positive: Check = between(1);

export function atMost(count: number): Check {
  return (field) => {
    if (field.items.length > count) field.refuse(`must have at most ${count} ${count === 1 ? "entry" : "entries"}`);
  };
}

/** No two items of a list agree in all these fields or, with none named, altogether. */
export function unique(...names: string[]): Check {
  return (list) => refuseRepeats(list.items, ...names);
}

export function refuseRepeats(items: readonly Field[], ...names: string[]): void {
  const alike = names.length > 1 ? ` with the same ${names.slice(1).join(" and ")}` : "";
  const seen = new Set<string>();
  for (const item of items) {
    const [first = item, ...others] = names.map((name) => item.at(name));
    if (first.value === undefined || (first.value === "" && names.length > 0)) continue;
    const identity = toJsonText([first, ...others].map(({ value }) => value));
    if (seen.has(identity)) first.refuse(`is used twice${alike}`, "value", "repeat");
    seen.add(identity);
  }
}

export function atMostOneOf(...names: string[]): Check {
  return (field) => {
    const [first, second] = names.filter((name) => field.at(name).isSet);
    if (second !== undefined) field.at(second).refuse(`must not be set together with ${first}`, "key");
  };
}

export function atLeastOneOf(...names: string[]): Check {
  return (field) => {
    if (!names.some((name) => field.at(name).isSet)) field.refuse(`must have ${joinWithOr(names)}`);
  };
}

export function exactlyOneOf(...names: string[]): Check {
  return all(atLeastOneOf(...names), atMostOneOf(...names));
}

export function when(holds: (field: Field) => boolean, check: Check, otherwise: Check = all()): Check {
  return (field) => (holds(field) ? check(field) : otherwise(field));
}

/** Holds where a field beside this one has one of the values. */
export function siblingIs(name: string, ...values: (string | boolean)[]): (field: Field) => boolean {
  return (field) => field.parent.at(name).is(...values);
}

/** A field that its sibling's value calls for, and that is otherwise not allowed. */
export function exactlyWhen(sibling: string, value: string, ...checks: Check[]): Check {
  return when(siblingIs(sibling, value), required(...checks), forbidden(`unless ${sibling} is ${value}`));
}

/** A field that is allowed only beside one of these values. */
export function onlyWhen(sibling: string, values: readonly string[], ...checks: Check[]): Check {
  return when(siblingIs(sibling, ...values), all(...checks), forbidden(`unless ${sibling} is ${joinWithOr(values)}`));
}

export function since(release: number, check: Check, before?: Check): Check {
  return when((field) => field.release >= release, check, before);
}

export function joinWithOr(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
}
