import { NotEvaluatedError, unlessFault } from "../../support/errors.ts";
import { isEqual, type Json, toJsonText } from "../../support/json.ts";
import { countLines } from "./errors.ts";

// What go-yaml reads by rules that our parser lacks. Such a document is not evaluated, rather than read otherwise.

/** To go-yaml, U+2028 and U+2029 break lines. */
export const LINE_SEPARATOR = /[\u2028\u2029]/g;

/** They make no difference at the end of a comment, or between other characters in double quotes. */
export function parseWithLineSeparators(text: string, parse: (text: string) => Json): Json {
  const attempt = (candidate: string): Json | undefined => unlessFault(() => parse(candidate));
  const value = attempt(text);
  const inLines = text.replace(/(#.*)[\u2028\u2029]+(?=\r?\n|$)/g, "$1");
  const escaped = inLines.replace(/(?<=[^\s\\])[\u2028\u2029](?=\S)/g, (found) => (found === "\u2028" ? "\\L" : "\\P"));
  const count = (within: string): number => within.match(LINE_SEPARATOR)?.length ?? 0;
  const isHarmless =
    value !== undefined &&
    count(escaped) === 0 &&
    isEqual(attempt(escaped), value) &&
    count(toJsonText(value)) >= count(inLines);
  if (isHarmless) return value;
  const remedy = "Replace it with a line break, or with \\L or \\P in double quotes.";
  throw unsupportedAt(text, text.search(LINE_SEPARATOR), "a Unicode line separator (U+2028 or U+2029)", remedy);
}

/** go-yaml takes commas and square brackets for a part of a tag. */
export function assertPlainTag(text: string, position: number): void {
  const start = text.lastIndexOf("!", position);
  if (start === -1 || !/^![\w-]*[,[\]]/.test(text.slice(start))) return;
  throw unsupportedAt(text, start, "a tag with a comma or a bracket", "Put a value that starts with ! in quotes.");
}

function unsupportedAt(text: string, position: number, what: string, remedy: string): NotEvaluatedError {
  const message = `wetdiff cannot read YAML as Argo CD does where it has ${what}, as at line ${1 + countLines(text, 0, position)}.`;
  return new NotEvaluatedError(message, { reason: "limit", remedy });
}
