import { memoize } from "../support/memo.ts";
import {
  ANY_ESCAPE,
  base64Forms,
  base64RunsIn,
  ESCAPINGS,
  spansBeforeUnescape,
  type TextSpan,
  unescape,
} from "./encodings.ts";
import { roleAt } from "./keys.ts";
import { loginsIn } from "./logins.ts";
import { isCommonWord, isName, isUnmistakable, isWord } from "./shapes.ts";
import { SHORTEST_VALUE } from "./text-values.ts";

export interface Match extends TextSpan {
  /** The secret value that stands there, in some encoding. Unset for a URL's login, which is secret whatever it is. */
  readonly value?: string;
}

/** Finds secret values in a text that stands under `key`. Matches may overlap. */
export type SecretSearch = (text: string, key: string) => Match[];

/** As in a URL, in JSON, in base64, in a quoted YAML string. */
const MOST_ENCODINGS = 4;
const HASH_MASK = 0xffff;

/** The time of a search depends on the length of the text, and not on the number of values. */
export function searchFor(values: Iterable<string>): SecretSearch {
  const distinct = new Set(values);
  if (distinct.size === 0) return loginsIn;
  const findLiterally = literalSearch(distinct);

  function search(text: string, key: string, depth: number): Match[] {
    const matches = findLiterally(text, key);
    if (depth === MOST_ENCODINGS || text.length <= SHORTEST_VALUE) return matches;
    for (const { start, end, decoded } of base64RunsIn(text)) {
      // Basic authentication encodes `user:password`.
      const inside = search(decoded.replace(/^[\w.@-]+:(?=\w+$)/, "password:"), key, depth + 1);
      for (const { value } of inside) matches.push({ start, end, value });
    }
    for (const { start: offset, end } of linesWithEscapes(text)) {
      const line = text.slice(offset, end);
      const tried = new Set([line]);
      for (const escaping of ESCAPINGS) {
        const plain = unescape(line, escaping);
        if (tried.has(plain)) continue;
        tried.add(plain);
        for (const match of spansBeforeUnescape(search(plain, key, depth + 1), line, escaping))
          matches.push({ ...match, start: offset + match.start, end: offset + match.end });
      }
    }
    return matches;
  }
  return (text, key) => [...search(text, key, 0), ...loginsIn(text)];
}

/** Finds the values as they are and in base64. A hash of each four characters tells which lengths to look up there. */
function literalSearch(values: Iterable<string>): SecretSearch {
  const valueByForm = new Map<string, string>();
  for (const value of values) {
    for (const form of base64Forms(value)) if (!valueByForm.has(form)) valueByForm.set(form, value);
    valueByForm.set(value, value);
  }
  const lengthsByHash = new Map<number, Set<number>>();
  const isUsed = new Uint8Array(HASH_MASK + 1);
  for (const form of valueByForm.keys()) {
    let hash = 0;
    for (let index = 0; index < SHORTEST_VALUE; index++) hash = nextHash(hash, form.charCodeAt(index));
    memoize(lengthsByHash, hash, () => new Set()).add(form.length);
    isUsed[hash] = 1;
  }
  return (text, key) => {
    const matches: Match[] = [];
    for (let index = 0, hash = 0; index < text.length; index++) {
      hash = nextHash(hash, text.charCodeAt(index));
      const start = index + 1 - SHORTEST_VALUE;
      if (isUsed[hash] === 0 || start < 0) continue;
      for (const length of lengthsByHash.get(hash) ?? []) {
        const form = text.slice(start, start + length);
        const value = form.length === length ? valueByForm.get(form) : undefined;
        if (value === undefined) continue;
        const span = { start, end: start + length };
        if (form !== value) matches.push({ ...widen(text, span, /[\w+/-]/, /[\w+/=-]/), value });
        else if (isUnmistakable(value)) matches.push({ ...widen(text, span, LETTER, LETTER), value });
        else if (standsWhole(text, span, key)) matches.push({ ...span, value });
      }
    }
    return matches;
  };
}

/** Each character is shifted out after four steps. */
function nextHash(hash: number, code: number): number {
  return ((hash << 4) ^ code) & HASH_MASK;
}

const LETTER = /[\p{L}\d]/u;

/** The whole word that a span is part of, so that no word is cut. */
function widen(text: string, { start, end }: TextSpan, left: RegExp, right: RegExp): TextSpan {
  if (left.test(text.charAt(start))) while (left.test(text.charAt(start - 1)) && text[start - 2] !== "\\") start--;
  if (right.test(text.charAt(end - 1))) while (right.test(text.charAt(end))) end++;
  return { start, end };
}

/** Whether a value that could also be a word or a name is meant here. The more ordinary it is, the more that takes. */
function standsWhole(text: string, { start, end }: TextSpan, key: string): boolean {
  const value = text.slice(start, end);
  const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 2)];
  if (/[\p{L}\d]$/u.test(before) || /^[\p{L}\d]/u.test(after)) return false;
  if (!isWord(value) && !isName(value)) return true;
  if (/[\p{L}\d][-_./]$|_$/u.test(before) || /^[-_./][\p{L}\d]|^_|^["']?:(?:\s|$)/u.test(after)) return false;

  const role = roleAt(text, start, key);
  if (role === "credential" || (before.endsWith(":") && after.startsWith("@"))) return true;
  const isWholeValue = role !== undefined && /^(?:$|["'\r\n,;&<])/.test(after);
  if (!isWord(value)) return !(isWholeValue && role === "setting");
  return isWholeValue && role !== "setting" && !isCommonWord(value);
}

function linesWithEscapes(text: string): TextSpan[] {
  const lines: TextSpan[] = [];
  ANY_ESCAPE.lastIndex = 0;
  for (let match = ANY_ESCAPE.exec(text); match; match = ANY_ESCAPE.exec(text)) {
    const newline = text.indexOf("\n", match.index);
    ANY_ESCAPE.lastIndex = newline < 0 ? text.length : newline;
    lines.push({ start: text.lastIndexOf("\n", match.index) + 1, end: ANY_ESCAPE.lastIndex });
  }
  return lines;
}
