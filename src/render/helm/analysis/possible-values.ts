import { PRINTABLE_FIELDS } from "./template.ts";

/**
 * All that a value in a template may be. Each fact is a kind, after the keys at which a dict or a list holds it:
 * `dict "root" $` is a DICT, and "root\ncontext".
 */
export type PossibleValues = readonly string[];

/** A chart's top-level context, which holds its files and the cluster's API versions. */
export const CONTEXT = "context";
/** `.Values` itself. */
export const VALUES = "values";
/** Values, paths, or files that were read, as they were given; or anything with no brace in it. */
export const LITERAL = "supplied";
/** Any other data. As text, it may be a template that no file spells out. */
export const BUILT = "built";
/** A dict that was made just now, so that its keys are all known. */
export const DICT = "dict";
/** The result of `.Files.Glob`, and one of its paths. */
export const [MATCHES, MATCH] = ["matches", "match"];
/** These begin a top-level value's key, a whole number, and a text. In a text, two NULs stand around what is not known. */
export const [VALUE, NUMBER, TEXT] = [".", "#", "="];
export const ANY_KEY = "*";

const SEPARATOR = "\n";
const MAX_FACTS = 64;
const MAX_KEYS = 4;
/** The context is of the same type as `.Values`, so it has those methods too. */
const UNTRACEABLE_KEYS = [ANY_KEY, "Files", "Capabilities", "PathValue", "Table", "YAML"];

/** Thrown when the context goes where it cannot be followed. */
export class Untraceable extends Error {}

export function union(...all: PossibleValues[]): PossibleValues {
  const facts: string[] = [];
  for (const possible of all) for (const fact of possible) if (!facts.includes(fact)) facts.push(fact);
  if (facts.length <= MAX_FACTS) return facts;
  const tracked = facts.filter(isTracked);
  if (tracked.length > MAX_FACTS / 2) throw new Untraceable();
  return [...tracked, ...asData(facts.filter((fact) => !isTracked(fact)))];
}

/** The facts of a dict or a list that holds the shape at this key. */
export function nestedAt(key: string, possible: PossibleValues): PossibleValues {
  return possible.flatMap((fact) => {
    if (keysOf(fact).length < MAX_KEYS) return key + SEPARATOR + fact;
    if (isTracked(fact)) throw new Untraceable();
    return asData([fact]);
  });
}

/** What stands at a key, which may be ANY_KEY. */
export function fieldOf(possible: PossibleValues, key: string): PossibleValues {
  return possible.length === 1
    ? fieldOfFact(possible[0] ?? "", key)
    : union(...possible.map((fact) => fieldOfFact(fact, key)));
}

/** The one key that a shape spells, or ANY_KEY. */
export function keyOf([fact = "", other]: PossibleValues): string {
  return (other === undefined && /^[=#]([^\0\n]*)$/.exec(fact)?.[1]) || ANY_KEY;
}

/** What is left of a value that is printed, or taken apart in ways that are not followed. */
export function asData(possible: PossibleValues): PossibleValues {
  if (holds(possible, CONTEXT)) throw new Untraceable();
  return isBuilt(possible) ? [BUILT] : [LITERAL];
}

export function isBuilt(possible: PossibleValues): boolean {
  return possible.some((fact) => /[{\0]/.test(fact) || kindOf(fact) === BUILT);
}

/** A dict that has a name may gain keys through it. */
export function onceNamed(possible: PossibleValues): PossibleValues {
  return possible.includes(DICT) ? union(possible, [LITERAL]) : possible;
}

/** The shape, to serve as the dot or as `$`, whose plain fields are then read unwatched. */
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

/** Whether it matters where else this very object goes. */
export function isTracked(fact: string): boolean {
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
    if (key === "Template") return [LITERAL];
    return [key === "Values" ? VALUES : BUILT];
  }
  // A capital may begin one of its methods, of which AsMap gives the same map.
  if (fact === VALUES) return /^[a-z]\w*$/.test(key) ? [VALUE + key] : key === "AsMap" ? [VALUES, LITERAL] : [LITERAL];
  const end = fact.indexOf(SEPARATOR);
  if (end === -1) return [fact === BUILT ? BUILT : LITERAL];
  const own = fact.slice(0, end);
  return own === key || own === ANY_KEY || key === ANY_KEY ? [fact.slice(end + 1), LITERAL] : [LITERAL];
}
