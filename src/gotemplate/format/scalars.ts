import { hex, toBytes } from "../bytes.ts";
import { binaryParts, formatFloat } from "./float.ts";
import { isPrintable, quoteString } from "./quote.ts";

// Mirrors Go 1.26: src/fmt/format.go.

/** One `%` directive. Each function here gives undefined for a verb that does not suit its type. */
export interface Directive {
  readonly verb: string;
  /** Any of `+-# 0`. */
  readonly flags: string;
  /** `%#v`, which writes a value as Go source. */
  readonly asSource?: boolean;
  readonly width?: number;
  readonly precision?: number;
}

const BASES = new Map(Object.entries({ v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 }));
const PREFIXES = new Map(Object.entries({ b: "0b", o: "0", x: "0x", X: "0X" }));

export function pad(text: string, { flags, width }: Directive): string {
  if (!width) return text;
  const filling = Math.max(width - [...text].length, 0);
  if (flags.includes("-")) return text + " ".repeat(filling);
  return (flags.includes("0") ? "0" : " ").repeat(filling) + text;
}

export function formatString(text: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === "x" || verb === "X") return pad(hexBytes(text, directive), directive);
  if (!"vsq".includes(verb)) return undefined;
  const cut = precision === undefined ? text : [...text].slice(0, precision).join("");
  if (verb === "s" || (verb === "v" && !directive.asSource)) return pad(cut, directive);
  if (verb === "q" && flags.includes("#") && !/[\0-\x08\n-\x1f`\x7f\ufeff\p{Cs}]/u.test(cut))
    return pad(`\`${cut}\``, directive);
  return pad(quoteString(cut, { asciiOnly: verb === "q" && flags.includes("+") }), directive);
}

export function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  const base = BASES.get(verb);
  if (!base) return formatCharacter(value, directive);
  const spaced = { ...directive, flags: flags.replaceAll("0", "") };
  if (precision === 0 && value === 0n) return pad("", spaced);
  const sign = signOf(value < 0n, directive);
  const least = precision ?? (padsWithZeros(directive) ? width - sign.length : 0);
  const digits = (value < 0n ? -value : value).toString(base).padStart(least, "0");
  const hasPrefix = flags.includes("#") && !(verb === "o" && digits.startsWith("0"));
  const prefix = verb === "O" ? "0o" : hasPrefix ? (PREFIXES.get(verb) ?? "") : "";
  return pad(sign + prefix + (verb === "X" ? digits.toUpperCase() : digits), spaced);
}

export function formatFloat64(value: number, directive: Directive): string | undefined {
  const { flags, width = 0 } = directive;
  const spaced = { ...directive, flags: flags.replaceAll("0", "") };
  if (!"vbeEfFgGxX".includes(directive.verb)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  if (!Number.isFinite(value)) return pad(Number.isNaN(value) ? `${sign}NaN` : `${sign || "+"}Inf`, spaced);
  const digits = floatDigits(Math.abs(value), directive);
  return pad(sign + digits.padStart(padsWithZeros(directive) ? width - sign.length : 0, "0"), spaced);
}

function floatDigits(size: number, { verb, flags, precision }: Directive): string {
  const lower = verb === "v" ? "g" : verb.toLowerCase();
  const { mantissa, exponent } = binaryParts(size);
  if (lower === "b") return `${mantissa}p${exponent < 0 ? "" : "+"}${exponent}`;
  let text: string;
  if (lower === "e" || lower === "f") text = formatFloat(size, lower, precision ?? 6);
  else text = lower === "g" ? formatFloat(size, "g", precision) : hexadecimalFloat(size, precision);
  if (flags.includes("#")) text = withPoint(text, lower === "g" || verb === "x" ? (precision ?? 6) : 0);
  return "EGX".includes(verb) ? text.toUpperCase() : text;
}

function hexadecimalFloat(size: number, precision: number | undefined): string {
  const { mantissa, exponent } = binaryParts(size);
  const power = size ? exponent + mantissa.toString(2).length - 1 : 0;
  const scale = 16 ** Math.min(precision ?? 13, 13);
  const [whole, fraction = ""] = (roundToEven((size / 2 ** power) * scale) / scale).toString(16).split(".");
  if (whole === "2") return hexadecimalFloat(2 ** (power + 1), precision);
  const places = fraction.padEnd(precision ?? 0, "0");
  return `0x${whole}${places && "."}${places}p${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
}

function roundToEven(size: number): number {
  return size % 1 === 0.5 ? 2 * Math.round(size / 2) : Math.round(size);
}

/** The `#` flag keeps the decimal point, and `%g`'s trailing zeros. */
function withPoint(text: string, significant: number): string {
  return text.replace(/^(0x[^p]*|[\d.]+)/, (number) => {
    const written = number.replace(".", "").replace(/^0+(?=[\dx])/, "").length;
    return (number.includes(".") ? number : `${number}.`) + "0".repeat(Math.max(significant - written, 0));
  });
}

function formatCharacter(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, precision = 4 } = directive;
  const isValid = value >= 0n && value <= 0x10ffffn && (value < 0xd800n || value > 0xdfffn);
  const character = isValid ? String.fromCodePoint(Number(value)) : "\ufffd";
  if (verb === "c") return pad(character, directive);
  if (verb === "q") return pad(quoteString(character, { quote: "'", asciiOnly: flags.includes("+") }), directive);
  if (verb !== "U") return undefined;
  const code = BigInt.asUintN(64, value).toString(16).toUpperCase().padStart(Math.max(precision, 4), "0");
  const shown = flags.includes("#") && isValid && isPrintable(character) ? ` '${character}'` : "";
  return pad(`U+${code}${shown}`, { ...directive, flags: flags.replaceAll("0", "") });
}

function hexBytes(text: string, { verb, flags, precision }: Directive): string {
  const bytes = [...toBytes(text).subarray(0, precision)].map((byte) => hex(byte, 2));
  const prefix = flags.includes("#") && bytes.length ? "0x" : "";
  const written = prefix + bytes.join(flags.includes(" ") ? ` ${prefix}` : "");
  return verb === "X" ? written.toUpperCase() : written;
}

function signOf(isNegative: boolean, { flags }: Directive): string {
  if (isNegative) return "-";
  if (flags.includes("+")) return "+";
  return flags.includes(" ") ? " " : "";
}

function padsWithZeros({ flags }: Directive): boolean {
  return flags.includes("0") && !flags.includes("-");
}
