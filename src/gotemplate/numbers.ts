// Go's syntax for numbers, in literals and in strings that functions convert.
// Mirrors Go 1.26: src/internal/strconv/atoi.go, src/internal/strconv/atof.go.

const INTEGER = /^([+-]?)(?:0x((?:_?[\da-f])+)|0b((?:_?[01])+)|0o?((?:_?[0-7])+)|(0|[1-9](?:_?\d)*))$/i;
const DIGITS = String.raw`\d(?:_?\d)*`;
const DECIMAL = new RegExp(String.raw`^[+-]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`, "i");
const HEXADECIMAL = /^([+-]?)0x([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;

/** An integer in any of Go's bases: `0x1F`, `0o17`, `017`, `0b1`, `1_000`. */
export function parseInteger(text: string): bigint | undefined {
  const match = text.length < 1000 ? INTEGER.exec(text) : null;
  if (!match) return undefined;
  const [, sign, hexadecimal, binary, octal, decimal = ""] = match;
  const digits = hexadecimal ? `0x${hexadecimal}` : binary ? `0b${binary}` : octal ? `0o${octal}` : decimal;
  const size = BigInt(digits.replaceAll("_", ""));
  return sign === "-" ? -size : size;
}

/** Undefined for a number out of range too. */
export function parseFloat64(text: string): number | undefined {
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const value = DECIMAL.test(text) ? Number(text.replaceAll("_", "")) : parseHexadecimalFloat(text);
  return Number.isFinite(value) ? value : undefined;
}

export function fitsInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

function parseHexadecimalFloat(text: string): number {
  const [, sign, whole = "", fraction = "", exponent] = HEXADECIMAL.exec(text) ?? [];
  const size = Number.parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
  return sign === "-" ? -size : size;
}
