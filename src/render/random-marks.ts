// Replaces what differs between two renders of the same inputs with a placeholder.

import { diffArrays } from "diff";
import { RANDOM } from "../model/rendering.ts";
import { isEqual, isObject, type Json, type JsonObject, valueAt } from "../support/json.ts";
import { MAX_LINE_EDITS } from "../support/limits.ts";

/**
 * Two random strings often share characters, so texts are compared word by word. A PEM block, a bcrypt hash, long
 * base64 and a timestamp each count as one word.
 */
const WORD = new RegExp(
  [
    /-----BEGIN [A-Z ]+-----(?:[\w\s+/=]|\\n)*-----END [A-Z ]+-----/,
    /\$2[aby]\$\d\d\$[./A-Za-z\d]{53}/,
    /[A-Za-z\d+/]{64,}=*/,
    /(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:\.\d+)?/,
    /[A-Za-z\d]+/,
    /[^]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
/** Shorter text between two random words may be equal by chance, and is treated as random too. */
const UNLIKELY_BY_CHANCE = /[A-Za-z\d]{3}|\n/;
const BASE64 = /^(?:[A-Za-z\d+/]{4}){3,}[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2}$/;
const BASE64_END = /^[+/]*=+(?![A-Za-z\d])/;

/** An object with a mark wherever another render of it differs. The rest of a string stays, so that edits to it show. */
export function withRandomMarked(object: JsonObject, other: JsonObject): JsonObject {
  return marked(object, other) as JsonObject;
}

function marked(value: Json, other: Json | undefined): Json {
  if (isEqual(value, other)) return value;
  if (typeof value === "string" && typeof other === "string") return markedString(value, other);
  if (Array.isArray(value) && Array.isArray(other)) return value.map((item, index) => marked(item, other[index]));
  if (!isObject(value) || !isObject(other)) return RANDOM;
  const entries = Object.entries(value).map(([key, child]): [string, Json] => {
    const counterpart = valueAt(other, key);
    return counterpart === undefined ? [RANDOM, RANDOM] : [key, marked(child ?? null, counterpart)];
  });
  return Object.fromEntries(entries);
}

/** A base64 value, as in a Secret, is decoded, marked and encoded again. */
function markedString(text: string, other: string): string {
  const [plain, otherPlain] = [decoded(text), decoded(other)];
  const isEncoded = plain !== undefined && otherPlain !== undefined;
  const result = isEncoded ? markedText(plain, otherPlain) : markedText(text, other);
  if (result.trim() === RANDOM) return RANDOM;
  return isEncoded ? Buffer.from(result).toString("base64") : result;
}

function decoded(text: string): string | undefined {
  const plain = BASE64.test(text) ? Buffer.from(text, "base64").toString() : undefined;
  return plain === undefined || /\uFFFD|[^\P{Cc}\t\r\n]/u.test(plain) ? undefined : plain;
}

function markedText(text: string, other: string): string {
  if (BASE64.test(text) && BASE64.test(other)) return RANDOM;
  const [lines, otherLines] = [linesOf(text), linesOf(other)];
  if (lines.length !== otherLines.length) return markedWords(lines.flat(), otherLines.flat());
  return lines.map((words, index) => markedWords(words, otherLines[index] ?? [])).join("");
}

function linesOf(text: string): string[][] {
  const lines: string[][] = [[]];
  for (const [word] of text.matchAll(WORD)) {
    lines.at(-1)?.push(word);
    if (word === "\n") lines.push([]);
  }
  return lines;
}

function markedWords(words: string[], others: string[]): string {
  const changes = diffArrays(words, others, { maxEditLength: MAX_LINE_EDITS });
  if (!changes) return RANDOM;
  // The stretches that both have, with a difference between each two.
  const equal = [""];
  for (const { added, removed, value } of changes) {
    if (added || removed) equal.push("");
    else equal.push(`${equal.pop()}${value.join("")}`);
  }
  const kept = equal.filter(
    (text, index) => index === 0 || index === equal.length - 1 || UNLIKELY_BY_CHANCE.test(text),
  );
  return kept.map((text, index) => (index === 0 ? text : text.replace(BASE64_END, ""))).join(RANDOM);
}
