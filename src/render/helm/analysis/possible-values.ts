import { PRINTABLE_FIELDS } from "./template.ts";

/**
 * Everything that a template expression may evaluate to, as a list of facts. A fact is one of the kinds below. If the
 * value is nested in a dict or list, the keys come first, one a line: `dict "root" $` is [DICT, "root\ncontext"].
 */
export type PossibleValues = readonly string[];

/** A chart's top-level context, which holds its files and the cluster's API versions. */
export const CONTEXT = "context";
/** `.Values` itself. */
export const VALUES = "values";
/** A value, path or file content that no template has altered, or any text without a brace. */
export const AS_WRITTEN = "supplied";
/** Data that a template computed. As text, it may contain actions that appear in no file. */
export const BUILT = "built";
/** A dict straight from the `dict` function, whose keys are therefore all known. */
export const DICT = "dict";
/** The result of `.Files.Glob`, and one of its paths. */
export const [MATCHES, MATCH] = ["matches", "match"];
/**
 * Prefixes of facts: a top-level key of `.Values`, an integer, a string. In a string, NULs enclose each unknown part.
 */
export const [VALUE, NUMBER, TEXT] = [".", "#", "="];
export const ANY_KEY = "*";

const SEPARATOR = "\n";
const MAX_FACTS = 64;
const MAX_KEYS = 4;
/** Keys of the context that end the analysis. It has the Go type of `.Values`, so it has that type's methods too. */
const UNTRACEABLE_KEYS = [ANY_KEY, "Files", "Capabilities", "PathValue", "Table", "YAML"];

/** Thrown when the context goes where it cannot be followed. */
export class Untraceable extends Error {}

export function union(...all: PossibleValues[]): PossibleValues {
  const facts: string[] = [];
  for (const possible of all) for (const fact of possible) if (!facts.includes(fact)) facts.push(fact);
  if (facts.length <= MAX_FACTS) return facts;
  const tracked = facts.filter(isContextOrValues);
  if (tracked.length > MAX_FACTS / 2) throw new Untraceable();
  return [...tracked, ...asData(facts.filter((fact) => !isContextOrValues(fact)))];
}

/** The facts of a dict or list that has these values at this key. */
export function nestedAt(key: string, possible: PossibleValues): PossibleValues {
  return possible.flatMap((fact) => {
    if (keysOf(fact).length < MAX_KEYS) return key + SEPARATOR + fact;
    if (isContextOrValues(fact)) throw new Untraceable();
    return asData([fact]);
  });
}

/** What stands at a key, which may be ANY_KEY. */
export function fieldOf(possible: PossibleValues, key: string): PossibleValues {
  return possible.length === 1
    ? fieldOfFact(possible[0] ?? "", key)
    : union(...possible.map((fact) => fieldOfFact(fact, key)));
}

/** The key, if the value is certainly one constant string or integer. Otherwise ANY_KEY. */
export function keyOf([fact = "", other]: PossibleValues): string {
  return (other === undefined && /^[=#]([^\0\n]*)$/.exec(fact)?.[1]) || ANY_KEY;
}

/** For a value that is printed, or used in a way that is not followed. Throws if it may contain the context. */
export function asData(possible: PossibleValues): PossibleValues {
  if (holds(possible, CONTEXT)) throw new Untraceable();
  return isBuilt(possible) ? [BUILT] : [AS_WRITTEN];
}

export function isBuilt(possible: PossibleValues): boolean {
  return possible.some((fact) => /[{\0]/.test(fact) || kindOf(fact) === BUILT);
}

/** Once a dict is in a variable or is the dot, `set` can add keys to it, so its keys are no longer all known. */
export function onceNamed(possible: PossibleValues): PossibleValues {
  return possible.includes(DICT) ? union(possible, [AS_WRITTEN]) : possible;
}

/**
 * For a value that becomes `.` or `$`. Actions that only print are skipped, so the context must not be in their
 * fields.
 */
export function asDot(possible: PossibleValues): PossibleValues {
  const isExposed = (fact: string): boolean => [ANY_KEY, ...PRINTABLE_FIELDS].includes(keysOf(fact)[0] ?? "");
  if (possible.some((fact) => fact !== CONTEXT && kindOf(fact) === CONTEXT && isExposed(fact))) throw new Untraceable();
  return onceNamed(possible);
}

export function holds(possible: PossibleValues, kind: string): boolean {
  return possible.some((fact) => kindOf(fact) === kind);
}

export function keysOf(fact: string): string[] {
  return fact.split(SEPARATOR).slice(0, -1);
}

/** Whether it is the context or `.Values`, the two objects that the analysis must never lose track of. */
export function isContextOrValues(fact: string): boolean {
  return [CONTEXT, VALUES].includes(kindOf(fact));
}

function kindOf(fact: string): string {
  return fact.slice(fact.lastIndexOf(SEPARATOR) + 1);
}

function fieldOfFact(fact: string, key: string): PossibleValues {
  if (fact === CONTEXT) {
    if (UNTRACEABLE_KEYS.includes(key)) throw new Untraceable();
    if (key === "AsMap") return [CONTEXT];
    if (key === "Subcharts") return nestedAt(ANY_KEY, [CONTEXT]);
    if (key === "Template") return [AS_WRITTEN];
    return [key === "Values" ? VALUES : BUILT];
  }
  // A capitalised key may be a method of `.Values`. `AsMap` returns the same map.
  if (fact === VALUES)
    return /^[a-z]\w*$/.test(key) ? [VALUE + key] : key === "AsMap" ? [VALUES, AS_WRITTEN] : [AS_WRITTEN];
  const end = fact.indexOf(SEPARATOR);
  if (end === -1) return [fact === BUILT ? BUILT : AS_WRITTEN];
  const own = fact.slice(0, end);
  return own === key || own === ANY_KEY || key === ANY_KEY ? [fact.slice(end + 1), AS_WRITTEN] : [AS_WRITTEN];
}
