import { diffArrays } from "diff";
import { RANDOM } from "../model/rendering.ts";
import { isEqual, isObject, type Json, type JsonObject, valueAt } from "../support/json.ts";
import { MAX_LINE_EDITS } from "../support/limits.ts";

/** Two draws often agree in some characters, so a text is compared in whole words. Each of these is one word too. */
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
/** Between two random words, less than this may be equal by chance. */
const TOO_LONG_FOR_CHANCE = /[A-Za-z\d]{3}|\n/;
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

/** A Secret's file is marked inside its base64. */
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
    (text, index) => index === 0 || index === equal.length - 1 || TOO_LONG_FOR_CHANCE.test(text),
  );
  return kept.map((text, index) => (index === 0 ? text : text.replace(BASE64_END, ""))).join(RANDOM);
}
