import { fromByteString, toByteString } from "./bytes.ts";
import { fail } from "./errors.ts";
import { formatFloat } from "./format/float.ts";
import { fitsInt64, parseFloat64, parseInteger } from "./numbers.ts";
import type { Literal } from "./syntax.ts";
import { Int, Struct } from "./values.ts";

// Mirrors Go 1.26: src/text/template/parse/node.go, src/strconv/quote.go.

const ESCAPE = /\\(?:x([\da-fA-F]{2})|([0-3][0-7]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([^]))/g;
const NAMED_ESCAPES = new Map(Object.entries({ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" }));

export function stringLiteral(source: string): Literal & { value: string } {
  const value = source.startsWith("`") ? source.slice(1, -1).replaceAll("\r", "") : unescape(source);
  return { type: "literal", source, value };
}

export function characterLiteral(source: string): Literal {
  const [character, ...more] = unescape(source);
  if (character === undefined || more.length) fail(`malformed character constant: ${source}`, "parse");
  const code = /\p{Cs}/u.test(character) ? character.charCodeAt(0) & 0xff : (character.codePointAt(0) ?? 0);
  return integerLiteral(source, BigInt(code));
}

export function numberLiteral(source: string): Literal {
  const integer = parseInteger(source);
  if (integer !== undefined) {
    const fits = fitsInt64(integer) || (/^\d/.test(source) && integer < 2n ** 64n);
    return fits ? integerLiteral(source, integer) : fail(`integer overflow: "${source}"`, "parse");
  }
  if (source.endsWith("i")) return complexLiteral(source);
  const float = /[.eEpP]/.test(source) ? parseFloat64(source) : undefined;
  if (float === undefined) fail(`illegal number syntax: "${source}"`, "parse");
  const isWhole = Number.isInteger(float) && fitsInt64(BigInt(float));
  return { type: "literal", source, value: float, float, integer: isWhole ? BigInt(float) : undefined };
}

function integerLiteral(source: string, integer: bigint): Literal {
  return { type: "literal", source, value: new Int(integer), integer, float: Number(integer) };
}

function complexLiteral(source: string): Literal {
  const parts = source.slice(0, -1).split(/(?<=[\d.])(?=[+-])/);
  const [imaginary, real] = [parts.pop() ?? "", parts.pop() ?? "0"].map(parseFloat64);
  if (real === undefined || imaginary === undefined) fail(`illegal number syntax: "${source}"`, "parse");
  return { type: "literal", source, value: new Complex(real, imaginary) };
}

function unescape(source: string): string {
  const bytes = toByteString(source.slice(1, -1)).replace(ESCAPE, (escape, ...groups: (string | undefined)[]) => {
    const [byte, octal, short, long, named = ""] = groups;
    if (byte) return String.fromCharCode(Number.parseInt(byte, 16));
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
    if (named === "\\" || named === source[0]) return named;
    const code = Number.parseInt(short ?? long ?? "", 16);
    if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return toByteString(String.fromCodePoint(code));
    return NAMED_ESCAPES.get(named) ?? fail(`invalid syntax: the escape ${escape} in ${source}`, "parse");
  });
  return fromByteString(bytes);
}

/** The language has these literals, though no function computes with them. */
class Complex extends Struct {
  readonly type = "complex128";
  readonly kind = "complex128";
  private readonly text: string;

  constructor(real: number, imaginary: number) {
    super();
    this.text = `(${formatFloat(real, "g")}${imaginary < 0 ? "" : "+"}${formatFloat(imaginary, "g")}i)`;
  }

  toString(): string {
    return this.text;
  }

  toData(): never {
    return fail("json: unsupported type: complex128");
  }
}
