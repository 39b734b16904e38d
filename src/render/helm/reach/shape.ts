import { PLAIN_FIELDS } from "./outline.ts";

/**
 * All that a value in a template may be. Each fact is a kind, after the keys at which a dict or a list holds it:
 * `dict "root" $` is a DICT, and "root\ncontext".
 */
export type Shape = readonly string[];

/** A chart's top-level context, which holds its files and the cluster's API versions. */
export const CONTEXT = "context";
/** `.Values` itself. */
export const VALUES = "values";
/** Values, paths, or files that were read, as they were given; or anything with no brace in it. */
export const GIVEN = "given";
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
const MOST_FACTS = 64;
const MOST_KEYS = 4;
/** The context is of the same type as `.Values`, so it has those methods too. */
const UNTRACEABLE_KEYS = [ANY_KEY, "Files", "Capabilities", "PathValue", "Table", "YAML"];

/** Thrown when the context goes where it cannot be followed. */
export class Untraceable extends Error {}

export function union(...shapes: Shape[]): Shape {
  const facts: string[] = [];
  for (const shape of shapes) for (const fact of shape) if (!facts.includes(fact)) facts.push(fact);
  if (facts.length <= MOST_FACTS) return facts;
  const precious = facts.filter(isPrecious);
  if (precious.length > MOST_FACTS / 2) throw new Untraceable();
  return [...precious, ...asData(facts.filter((fact) => !isPrecious(fact)))];
}

/** The facts of a dict or a list that holds the shape at this key. */
export function heldAt(key: string, shape: Shape): Shape {
  return shape.flatMap((fact) => {
    if (keysOf(fact).length < MOST_KEYS) return key + SEPARATOR + fact;
    if (isPrecious(fact)) throw new Untraceable();
    return asData([fact]);
  });
}

/** What stands at a key, which may be ANY_KEY. */
export function fieldOf(shape: Shape, key: string): Shape {
  return shape.length === 1 ? fieldOfFact(shape[0] ?? "", key) : union(...shape.map((fact) => fieldOfFact(fact, key)));
}

/** The one key that a shape spells, or ANY_KEY. */
export function keyOf([fact = "", other]: Shape): string {
  return (other === undefined && /^[=#]([^\0\n]*)$/.exec(fact)?.[1]) || ANY_KEY;
}

/** What is left of a value that is printed, or taken apart in ways that are not followed. */
export function asData(shape: Shape): Shape {
  if (holds(shape, CONTEXT)) throw new Untraceable();
  return isBuilt(shape) ? [BUILT] : [GIVEN];
}

export function isBuilt(shape: Shape): boolean {
  return shape.some((fact) => /[{\0]/.test(fact) || kindOf(fact) === BUILT);
}

/** A dict that has a name may gain keys through it. */
export function named(shape: Shape): Shape {
  return shape.includes(DICT) ? union(shape, [GIVEN]) : shape;
}

/** The shape, to serve as the dot or as `$`, whose plain fields are then read unwatched. */
export function asDot(shape: Shape): Shape {
  const isExposed = (fact: string): boolean => [ANY_KEY, ...PLAIN_FIELDS].includes(keysOf(fact)[0] ?? "");
  if (shape.some((fact) => fact !== CONTEXT && kindOf(fact) === CONTEXT && isExposed(fact))) throw new Untraceable();
  return named(shape);
}

export function holds(shape: Shape, kind: string): boolean {
  return shape.some((fact) => kindOf(fact) === kind);
}

export function keysOf(fact: string): string[] {
  return fact.split(SEPARATOR).slice(0, -1);
}

/** Whether it matters where else this very object goes. */
export function isPrecious(fact: string): boolean {
  return [CONTEXT, VALUES].includes(kindOf(fact));
}

function kindOf(fact: string): string {
  return fact.slice(fact.lastIndexOf(SEPARATOR) + 1);
}

function fieldOfFact(fact: string, key: string): Shape {
  if (fact === CONTEXT) {
    if (UNTRACEABLE_KEYS.includes(key)) throw new Untraceable();
    if (key === "AsMap") return [CONTEXT];
    if (key === "Subcharts") return heldAt(ANY_KEY, [CONTEXT]);
    if (key === "Template") return [GIVEN];
    return [key === "Values" ? VALUES : BUILT];
  }
  // A capital may begin one of its methods, of which AsMap gives the same map.
  if (fact === VALUES) return /^[a-z]\w*$/.test(key) ? [VALUE + key] : key === "AsMap" ? [VALUES, GIVEN] : [GIVEN];
  const end = fact.indexOf(SEPARATOR);
  if (end === -1) return [fact === BUILT ? BUILT : GIVEN];
  const own = fact.slice(0, end);
  return own === key || own === ANY_KEY || key === ANY_KEY ? [fact.slice(end + 1), GIVEN] : [GIVEN];
}
