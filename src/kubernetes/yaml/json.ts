import { RefusedError } from "../../support/errors.ts";
import type { Json } from "../../support/json.ts";
import { MAX_DOCUMENT_DEPTH, MAX_DOCUMENT_SIZE } from "../../support/limits.ts";
import { countLines, errorAt, TOO_DEEP, TOO_LARGE } from "./errors.ts";
import { asJsonNumber } from "./scalars.ts";

const STRING = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?`;
const STRING_OR_BRACKET = new RegExp(String.raw`${STRING}|[[\]{}]`, "g");
const STRING_OR_LONG_INTEGER = new RegExp(String.raw`${STRING}|(?<![\w.+-])-?[1-9]\d{15,18}(?![\w.])`, "g");

/** One JSON value, with integers exact to 64 bits. */
export function parseJson(text: string): Json {
  if (text.length > MAX_DOCUMENT_SIZE) throw new RefusedError(TOO_LARGE, { line: 1 });
  if (/^\s*[[{]/.test(text)) endOfCollection(text, 0);
  try {
    return /\d{16}/.test(text) ? parseWithLongIntegers(text) : (JSON.parse(text) as Json);
  } catch (error) {
    // The parser's own message quotes the text.
    const line = 1 + countLines(text, 0, Number(/at position (\d+)/.exec(String(error))?.[1] ?? 0));
    throw new RefusedError(`invalid JSON at line ${line}`, { line });
  }
}

/** Where the first array or object from `start` on closes, or the text's end. Refuses one that is nested too deeply. */
export function endOfCollection(text: string, start: number): number {
  let depth = 0;
  STRING_OR_BRACKET.lastIndex = start;
  while (STRING_OR_BRACKET.test(text)) {
    const end = STRING_OR_BRACKET.lastIndex;
    const last = text[end - 1];
    if ((last === "[" || last === "{") && ++depth > MAX_DOCUMENT_DEPTH) throw errorAt(text, end, TOO_DEEP);
    if ((last === "]" || last === "}") && --depth === 0) return end;
  }
  return text.length;
}

function parseWithLongIntegers(text: string): Json {
  const plain = JSON.parse(text) as Json;
  const mark = crypto.randomUUID();
  const marked = text.replace(STRING_OR_LONG_INTEGER, (token) => (token.startsWith('"') ? token : `"${mark}${token}"`));
  if (marked.length === text.length) return plain;
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(mark) ? asJsonNumber(BigInt(value.slice(mark.length))) : value,
  ) as Json;
}
