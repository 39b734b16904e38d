import { AS_WRITTEN, BUILT, MATCH, type PossibleValues, TEXT, VALUE } from "./possible-values.ts";

// What is known about the strings that name a file or a template.

/** The prefix of every path. */
export const ANY_PATH = "";

/** A path prefix may depend on one top-level value, whose key stands between NULs. Groups: before, key, after. */
export const VALUE_IN_PREFIX = /^([^\0]*)\0(\w+)\0(.*)$/s;

const UNKNOWN = "\0\0";
/** Characters that keep their meaning even after `toYaml` has quoted or folded the text around them. */
const SIMPLE = /^[\w./*?{},%:@+=-]*$/;
/** Helm takes a pattern that does not compile for `**`. */
const VALID_GLOB = /^(?:[\w./*?-]|\{[\w./*,-]+\})*$/;
const MAX_TEXT_LENGTH = 500;

export function mayBeRead(path: string, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => path.startsWith(VALUE_IN_PREFIX.exec(prefix)?.[1] ?? prefix));
}

export function literalOf(token: string): PossibleValues {
  const text = token.slice(1, -1);
  if (SIMPLE.test(text)) return [TEXT + text];
  return [/\{|\\[^nt"]/.test(text) ? BUILT : AS_WRITTEN];
}

/** `print` */
export function printResult(parts: readonly PossibleValues[]): PossibleValues {
  return textOf(parts.map(knownTextOf).join(""));
}

/** `printf`, which reports a wrong verb or a surplus argument in its output. */
export function printfResult([format = [], ...parts]: readonly PossibleValues[]): PossibleValues {
  const [start = "", ...rest] = knownTextOf(format).split("%");
  if (rest.length !== parts.length || start.includes("\0") || !rest.every((part) => /^[sv][^\0]*$/.test(part)))
    return textOf(start.replace(/\0[^]*/, "") + UNKNOWN);
  return textOf(start + rest.map((part, index) => knownTextOf(parts[index] ?? []) + part.slice(1)).join(""));
}

/** The known start of each path that the value may be. A `Glob` result is skipped, since its pattern was recorded. */
export function prefixesOfPath(possible: PossibleValues): string[] {
  return possible.flatMap((fact) =>
    fact === MATCH ? [] : (/^[^\0]*(?:\0\w+\0[^\0]*)?/.exec(knownTextOf([fact]))?.[0] ?? ANY_PATH),
  );
}

export function prefixesOfGlob(possible: PossibleValues): string[] {
  return possible.map((fact) => {
    const pattern = knownTextOf([fact]);
    return VALID_GLOB.test(pattern) ? pattern.replace(/[*?{].*/, "") : ANY_PATH;
  });
}

/** How the text begins and ends, and whether that is all of it. */
export function endsOf(fact: string): { start: string; end: string; isWhole: boolean } {
  const parts = knownTextOf([fact]).split("\0");
  return { start: parts[0] ?? "", end: parts.at(-1) ?? "", isWhole: parts.length === 1 };
}

function knownTextOf([fact = "", other]: PossibleValues): string {
  if (other !== undefined || fact.includes("\n")) return UNKNOWN;
  if (fact.startsWith(TEXT)) return fact.slice(1);
  return fact.startsWith(VALUE) ? `\0${fact.slice(1)}\0` : UNKNOWN;
}

function textOf(text: string): PossibleValues {
  return [text.length > MAX_TEXT_LENGTH ? BUILT : TEXT + text];
}
