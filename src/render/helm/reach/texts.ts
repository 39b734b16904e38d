import { BUILT, GIVEN, MATCH, type Shape, TEXT, VALUE } from "./shape.ts";

// What is known of the texts that name a file or a template.

/** The prefix of every path. */
export const EVERYTHING = "";

/** A prefix may name one top-level value between NULs: what precedes it, its key, and what follows. */
export const VALUE_IN_PREFIX = /^([^\0]*)\0(\w+)\0(.*)$/s;

const UNKNOWN = "\0\0";
/** These stand for themselves, also once `toYaml` has quoted or folded the text around them. */
const SIMPLE = /^[\w./*?{},%:@+=-]*$/;
/** Helm takes a pattern that does not compile for `**`. */
const VALID_GLOB = /^(?:[\w./*?-]|\{[\w./*,-]+\})*$/;
const LONGEST_TEXT = 500;

export function isReached(path: string, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => path.startsWith(VALUE_IN_PREFIX.exec(prefix)?.[1] ?? prefix));
}

export function literalOf(token: string): Shape {
  const text = token.slice(1, -1);
  if (SIMPLE.test(text)) return [TEXT + text];
  return [/\{|\\[^nt"]/.test(text) ? BUILT : GIVEN];
}

/** `print` */
export function joined(parts: readonly Shape[]): Shape {
  return textOf(parts.map(pieceOf).join(""));
}

/** `printf`, which reports a wrong verb or a surplus argument in its output. */
export function formatted([format = [], ...parts]: readonly Shape[]): Shape {
  const [start = "", ...rest] = pieceOf(format).split("%");
  if (rest.length !== parts.length || start.includes("\0") || !rest.every((piece) => /^[sv][^\0]*$/.test(piece)))
    return textOf(start.replace(/\0[^]*/, "") + UNKNOWN);
  return textOf(start + rest.map((piece, index) => pieceOf(parts[index] ?? []) + piece.slice(1)).join(""));
}

/** What each path that the shape may spell begins with. A glob's match is counted with its pattern. */
export function prefixesOfPath(shape: Shape): string[] {
  return shape.flatMap((fact) =>
    fact === MATCH ? [] : (/^[^\0]*(?:\0\w+\0[^\0]*)?/.exec(pieceOf([fact]))?.[0] ?? EVERYTHING),
  );
}

export function prefixesOfGlob(shape: Shape): string[] {
  return shape.map((fact) => {
    const pattern = pieceOf([fact]);
    return VALID_GLOB.test(pattern) ? pattern.replace(/[*?{].*/, "") : EVERYTHING;
  });
}

/** How the text begins and ends, and whether that is all of it. */
export function endsOf(fact: string): { start: string; end: string; isWhole: boolean } {
  const pieces = pieceOf([fact]).split("\0");
  return { start: pieces[0] ?? "", end: pieces.at(-1) ?? "", isWhole: pieces.length === 1 };
}

function pieceOf([fact = "", other]: Shape): string {
  if (other !== undefined || fact.includes("\n")) return UNKNOWN;
  if (fact.startsWith(TEXT)) return fact.slice(1);
  return fact.startsWith(VALUE) ? `\0${fact.slice(1)}\0` : UNKNOWN;
}

function textOf(text: string): Shape {
  return [text.length > LONGEST_TEXT ? BUILT : TEXT + text];
}
