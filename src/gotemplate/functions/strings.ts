import { fromByteString, toByteString } from "../bytes.ts";
import { fail } from "../errors.ts";
import { quoteString } from "../format/quote.ts";
import { formatValue } from "../format/value.ts";
import { checkLength, joinWithin, spend } from "../limits.ts";
import { fn, type Functions } from "../signature.ts";
import { StringList, StringMap, type Value } from "../values.ts";

// Mirrors sprig v3.3.0: strings.go, functions.go.
// Mirrors Masterminds/goutils v1.1.1: stringutils.go, wordutils.go.

const SPACE = /\p{White_Space}/u;

/** sprig's string functions. Those that count do so in bytes, and can cut a character in two. */
export function stringFunctions(): Functions {
  const trimAll = fn(["string", "string"], (cutset, text) => {
    const cut = new Set(cutset);
    return trimWhere(text, (each) => cut.has(each));
  });
  return {
    hello: fn([], () => "Hello!"),
    toString: fn(["any"], formatValue),
    toStrings: fn(["any"], stringsOf),
    quote: fn(["...any"], (values) =>
      joinWithin(
        stringsOf(values).map((text) => quoteString(text)),
        " ",
      ),
    ),
    squote: fn(["...any"], (values) =>
      joinWithin(
        stringsOf(values).map((text) => `'${text}'`),
        " ",
      ),
    ),
    cat: fn(["...any"], (values) => joinWithin(stringsOf(values), " ")),
    join: fn(["string", "any"], (separator, values) => joinWithin(stringsOf(values), separator)),
    splitList: fn(["string", "string"], (separator, text) => StringList.from(split(text, separator))),
    split: fn(["string", "string"], (separator, text) => numbered(split(text, separator))),
    splitn: fn(["string", "int", "string"], (separator, count, text) => numbered(split(text, separator, count))),
    contains: fn(["string", "string"], (part, text) => {
      spendOnSearch(text, part);
      return text.includes(part);
    }),
    hasPrefix: fn(["string", "string"], (prefix, text) => text.startsWith(prefix)),
    hasSuffix: fn(["string", "string"], (suffix, text) => text.endsWith(suffix)),
    trim: fn(["string"], (text) => trimWhere(text, (character) => SPACE.test(character))),
    trimAll,
    trimall: trimAll,
    trimPrefix: fn(["string", "string"], (prefix, text) => text.slice(text.startsWith(prefix) ? prefix.length : 0)),
    trimSuffix: fn(["string", "string"], (suffix, text) =>
      text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
    ),
    replace: fn(["string", "string", "string"], (old, replacement, text) =>
      joinWithin(old ? splitAt(text, old) : ["", ...text, ""], replacement),
    ),
    repeat: fn(["int", "string"], repeat),
    indent: fn(["int", "string"], indent),
    nindent: fn(["int", "string"], (count, text) => `\n${indent(count, text)}`),
    plural: fn(["string", "string", "int"], (one, many, count) => (count === 1 ? one : many)),
    trunc: fn(["int", "string"], (count, text) =>
      inBytes(text, (bytes) => (count < 0 ? bytes.slice(count) : bytes.slice(0, count))),
    ),
    substr: fn(["int", "int", "string"], (start, end, text) => inBytes(text, (bytes) => substring(bytes, start, end))),
    abbrev: fn(["int", "string"], (width, text) => inBytes(text, (bytes) => abbreviate(bytes, 0, width))),
    abbrevboth: fn(["int", "int", "string"], (offset, width, text) =>
      offset > 0 && width < 7 ? text : inBytes(text, (bytes) => abbreviate(bytes, offset, width)),
    ),
    wrap: fn(["int", "string"], (width, text) => joinWithin(wrap(text, width, "keep"), "\n")),
    wrapWith: fn(["int", "string", "string"], (width, separator, text) =>
      joinWithin(wrap(text, width, "cut"), separator || "\n"),
    ),
    // These two take each byte for a character, which garbles all but ASCII.
    nospace: fn(["string"], (text) => {
      const words = toByteString(text).split(SPACE);
      return words.length > 1 ? words.join("") : text;
    }),
    initials: fn(["string"], (text) =>
      toByteString(text)
        .split(SPACE)
        .map((word) => word.charAt(0))
        .join(""),
    ),
  };
}

/** A list's items as text, less the nil ones. Anything else is a list of one. */
export function stringsOf(value: Value): string[] {
  if (value instanceof StringList) return value;
  const items = Array.isArray(value) ? value : [value];
  spend(items.length);
  return StringList.from(items.filter((item) => item !== null).map(formatValue));
}

export function trimWhere(text: string, isTrimmed: (character: string) => boolean): string {
  const characters = [...text];
  const isKept = (character: string): boolean => !isTrimmed(character);
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join("");
}

function inBytes(text: string, transform: (bytes: string) => string): string {
  return fromByteString(transform(toByteString(text)));
}

/** At most `count` parts, the last holding the rest; all of them if it is negative. */
function split(text: string, separator: string, count = -1): string[] {
  const parts = separator ? splitAt(text, separator) : [...text];
  spend(parts.length);
  if (count < 0 || count >= parts.length) return parts;
  return count === 0 ? [] : [...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)];
}

function splitAt(text: string, separator: string): string[] {
  spendOnSearch(text, separator);
  return text.split(separator);
}

/** At worst the engine compares the whole part at each place in the text, and it cannot be interrupted. */
function spendOnSearch(text: string, part: string): void {
  spend((Math.max(text.length - part.length, 0) * part.length) / 1024);
}

function numbered(parts: readonly string[]): StringMap {
  return new StringMap(parts.map((part, index) => [`_${index}`, part]));
}

function repeat(count: number, text: string): string {
  if (count < 0) fail("strings: negative Repeat count");
  checkLength(count * text.length);
  return text.repeat(count);
}

function indent(count: number, text: string): string {
  const padding = repeat(count, " ");
  return padding + joinWithin(text.split("\n"), `\n${padding}`);
}

function substring(text: string, start: number, end: number): string {
  const from = Math.max(start, 0);
  const to = start >= 0 && (end < 0 || end > text.length) ? text.length : end;
  if (from > to || to > text.length) fail(`slice bounds out of range [${from}:${to}] with length ${text.length}`);
  return text.slice(from, to);
}

/** At most `width` characters that include the one at `offset`, with `...` for what is left out at either end. */
function abbreviate(text: string, offset: number, width: number): string {
  if (width < 4 || text.length <= width) return text;
  const start = Math.min(offset, text.length - (width - 3));
  if (start <= 4) return `${text.slice(0, width - 3)}...`;
  return `...${abbreviate(text.slice(start), 0, width - 3)}`;
}

function wrap(text: string, wanted: number, longWords: "keep" | "cut"): string[] {
  const width = Math.max(wanted, 1);
  const lines: string[] = [];
  let rest = toByteString(text);
  while (rest.length > width) {
    let space = rest.startsWith(" ") ? 0 : rest.lastIndexOf(" ", width);
    if (space < 0 && longWords === "keep") {
      space = rest.indexOf(" ", width);
      if (space < 0) break;
    }
    if (space !== 0) lines.push(rest.slice(0, space < 0 ? width : space));
    rest = rest.slice(space < 0 ? width : space + 1);
  }
  return [...lines, rest].map(fromByteString);
}
