import { hex, toBytes } from "../bytes.ts";
import { fail } from "../errors.ts";
import { print, printf } from "../format/printf.ts";
import { isPrintable } from "../format/quote.ts";
import { formatValue } from "../format/value.ts";
import { joinWithin } from "../limits.ts";
import { fn, type Functions } from "../signature.ts";
import { entryOf, Int, integerOf, isMap, isTrue, sortedEntries, StringMap, typeOf, type Value } from "../values.ts";
import { percentEncode } from "./urls.ts";

// Mirrors Go 1.26: src/text/template/funcs.go.

const HTML_ESCAPES: Readonly<Record<string, string>> = {
  '"': "&#34;",
  "'": "&#39;",
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "\0": "\ufffd",
};

/** text/template's own, but for the comparisons, and for `slice`, which sprig's hides. */
export function builtInFunctions(): Functions {
  // The evaluator calls this only when no argument has settled the result.
  const lastArgument = fn(["any", "...any"], (first, rest) => (rest.length ? rest.at(-1) : first));
  return {
    and: lastArgument,
    or: lastArgument,
    not: fn(["any"], (value) => !isTrue(value)),
    len: fn(["any"], (value) => new Int(lengthOf(value))),
    index: fn(["any", "...any"], (item, keys) => keys.reduce(indexInto, item ?? fail("index of untyped nil"))),
    call: fn(["any", "...any"], (callee) => fail(`non-function of type ${typeOf(callee)}`)),
    print: fn(["...any"], print),
    printf: fn(["string", "...any"], printf),
    println: fn(["...any"], (args) => `${joinWithin(args.map(formatValue), " ")}\n`),
    html: fn(["...any"], (args) => textOf(args).replace(/["'&<>\0]/g, (character) => HTML_ESCAPES[character] ?? "")),
    js: fn(["...any"], (args) => textOf(args).replace(/[\\'"<>&=]|[^ -\x7f]/gu, escapeScript)),
    urlquery: fn(["...any"], (args) => percentEncode(textOf(args), " ").replaceAll(" ", "+")),
  };
}

function lengthOf(value: Value): number {
  if (typeof value === "string") return toBytes(value).length;
  if (Array.isArray(value)) return value.length;
  return isMap(value) ? sortedEntries(value).length : fail(`len of type ${typeOf(value)}`);
}

function indexInto(item: Value, key: Value): Value {
  if (item === null) fail("index of nil pointer");
  if (isMap(item)) {
    if (typeof key !== "string") fail(`value has type ${typeOf(key)}; should be string`);
    return entryOf(item, key) ?? (item instanceof StringMap ? "" : null);
  }
  if (typeof item !== "string" && !Array.isArray(item)) fail(`can't index item of type ${typeOf(item)}`);
  const index = Number(integerOf(key) ?? fail(`cannot index slice/array with type ${typeOf(key)}`));
  const items = typeof item === "string" ? toBytes(item) : item;
  if (index < 0 || index >= items.length) fail(`index out of range: ${index}`);
  return Array.isArray(items) ? items[index] : new Int(items.readUInt8(index), "uint8");
}

function textOf(args: readonly Value[]): string {
  return print(args.map((arg) => arg ?? "<no value>"));
}

function escapeScript(character: string): string {
  if ("\\'\"".includes(character)) return `\\${character}`;
  const code = character.codePointAt(0) ?? 0;
  return code > 0x7f && isPrintable(character) ? character : `\\u${hex(code, 4).toUpperCase()}`;
}
