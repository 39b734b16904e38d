import { hex, toBytes, toValidText } from "../bytes.ts";
import { spend } from "../limits.ts";
import { parseInteger } from "../numbers.ts";

// Mirrors go-yaml v2.4.3: encode.go, emitterc.go.

/** Where a node starts, and the indentation of its further lines. */
export interface YamlPosition {
  readonly column: number;
  readonly indent: number;
}

const WIDTH = 80;
const BREAK = /[\n\r\x85\u2028\u2029]/;
const UNPRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const INDICATOR = /^(?:---|\.\.\.|[#,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #|^ | $/;
const KEYWORD =
  /^(?:|~|null|Null|NULL|[yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/;
const NOT_FINITE = /^(?:[+-]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const FLOAT = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][+-]?\d+)?$/;
const SEXAGESIMAL = /^[+-]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const CLOCK = String.raw`(?:[01]?\d|2[0-3])(?::[0-5]?\d){2}(?:\.\d+)?`;
const TIMESTAMP = new RegExp(String.raw`^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]${CLOCK}(?:Z|[+-]\d\d:\d\d)| ${CLOCK})?$`);
const ESCAPES = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029'].map((character, index) => [character, '0abtnvfre"\\NLP'[index]]),
);

/** A string in the style that go-yaml picks. Without a place it is a key, and is never folded. */
export function formatYamlString(raw: string, place: YamlPosition | undefined): string {
  spend(raw.length / 16);
  const text = toValidText(raw);
  if (UNPRINTABLE.test(text) || looksLikeAnotherType(text)) return doubleQuoted(text, place);
  if (place && text.includes("\n")) return / (?:\n|$)/.test(text) ? doubleQuoted(text, place) : block(text, place);
  if (BREAK.test(text)) return doubleQuoted(text, place);
  if (!INDICATOR.test(text)) return fold(text, place, /(?<! ) (?! )/g);
  return fold(`'${text.replaceAll("'", "''")}'`, place, /(?<! |^') (?! |'$)/g);
}

/** Whether a key can stand before its colon, rather than after a `?`. */
export function isSimpleKey(key: string): boolean {
  return toBytes(key).length <= 128 && !BREAK.test(key);
}

function looksLikeAnotherType(text: string): boolean {
  if (KEYWORD.test(text) || NOT_FINITE.test(text) || SEXAGESIMAL.test(text)) return true;
  if (!/^[\d.+-]/.test(text)) return false;
  const digits = text.replaceAll("_", "");
  if (FLOAT.test(digits)) return Number.isFinite(Number(digits));
  const integer = parseInteger(digits);
  if (integer !== undefined) return integer >= -(2n ** 63n) && integer < 2n ** 64n;
  const [year = 0, month = 0, day = 0] = TIMESTAMP.exec(text)?.slice(1).map(Number) ?? [];
  return new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
}

function block(text: string, { indent }: YamlPosition): string {
  const indentHint = /^[ \n]/.test(text) ? "2" : "";
  const chomping = !text.endsWith("\n") ? "-" : /(?:^|\n)\n$/.test(text) ? "+" : "";
  const lines = text.split("\n").map((line) => line && " ".repeat(indent) + line);
  return `|${indentHint}${chomping}\n${lines.join("\n")}`;
}

function doubleQuoted(text: string, place: YamlPosition | undefined): string {
  const escaped = text.replace(/["\\]|[^ -~]/gu, (character) => {
    if (ESCAPES.has(character)) return `\\${ESCAPES.get(character)}`;
    if (!UNPRINTABLE.test(character)) return character;
    const code = character.codePointAt(0) ?? 0;
    const [letter, digits] = code > 0xffff ? ["U", 8] : code > 0xff ? ["u", 4] : ["x", 2];
    return `\\${letter}${hex(code, digits).toUpperCase()}`;
  });
  return fold(`"${escaped}"`, place, /(?<! |^") (?!"$)/g);
}

/** Breaks the line at the first of these spaces that stands past the width. */
function fold(text: string, place: YamlPosition | undefined, spaces: RegExp): string {
  if (!place) return text;
  let { column } = place;
  const words = text.split(spaces).map((word, index) => {
    const breaks = index > 0 && column > WIDTH;
    // A space that starts a line would be lost, so it is escaped.
    const lead = breaks ? `\n${" ".repeat(place.indent)}${word.startsWith(" ") ? "\\" : ""}` : index ? " " : "";
    column = (breaks ? -1 : column) + lead.length + [...word].length;
    return lead + word;
  });
  return words.join("");
}
