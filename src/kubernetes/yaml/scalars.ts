// Mirrors go-yaml v2.4.3: resolve.go.
// Mirrors sigs.k8s.io/yaml v1.6.0: yaml.go.

export type Scalar = null | boolean | number | bigint | string;

const WORDS = new Map<string, Scalar>([
  ...spellings(true, "y", "yes", "on", "true"),
  ...spellings(false, "n", "no", "off", "false"),
  ...spellings(null, "", "~", "null"),
  ...["", "+", "-"].flatMap((sign) =>
    [".inf", ".Inf", ".INF"].map((word) => [sign + word, sign === "-" ? -Infinity : Infinity] as const),
  ),
  ...[".nan", ".NaN", ".NAN"].map((word) => [word, NaN] as const),
]);
const LONGEST_WORD = 5;

const SMALL_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;
const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|[1-9]\d*|0)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
/** After a leading dot, Go's own syntax applies: an underscore must stand between digits. */
const DOTTED_FLOAT = /^\.\d+(?:_\d+)*(?:e[-+]?\d+(?:_\d+)*)?$/i;
const INT64_END = 2n ** 63n;

/** What an unquoted scalar means to go-yaml v2. Timestamps and base-60 numbers stay strings. */
export function resolvePlain(text: string): Scalar {
  if (text.length <= LONGEST_WORD) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  const first = text[0] ?? "";
  if (first > "9" || first < "+") return text;
  if (SMALL_INTEGER.test(text)) return Number(text);
  const number = readInteger(text) ?? readFloat(text);
  return number === undefined ? text : asJsonNumber(number);
}

/** The key that an unquoted scalar gives in JSON, or undefined where it can give none. */
export function resolveKey(text: string): string | undefined {
  const value = resolvePlain(text);
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return String(value);
  if (value === null) return undefined;
  const integer = readInteger(text);
  if (integer === undefined) return formatFloat32(readFloat(text) ?? Number(value));
  return integer < INT64_END ? String(integer) : undefined;
}

/** A scalar under one of YAML's own tags, such as `int`. Undefined if the text does not fit the tag. */
export function resolveTagged(text: string, tag: string): Scalar | undefined {
  const value = resolvePlain(text);
  switch (tag) {
    case "null":
      return value === null ? null : undefined;
    case "bool":
      return typeof value === "boolean" ? value : undefined;
    case "int":
      return readInteger(text) === undefined ? undefined : value;
    case "float":
      return typeof value === "number" || typeof value === "bigint" ? asJsonNumber(Number(value)) : undefined;
    case "binary":
      return /^[A-Za-z\d+/\n]*[=\n]*$/.test(text) ? Buffer.from(text, "base64").toString() : undefined;
    default:
      return text;
  }
}

/** Kubernetes reads a JSON number as an int64 if it is written as one, else as a float. */
export function asJsonNumber(number: number | bigint): number | bigint {
  const rounded = Number(number);
  if (!Number.isInteger(rounded) || Math.abs(rounded) > 2 ** 63) return rounded;
  if (Number.isSafeInteger(rounded)) return rounded === 0 ? 0 : rounded;
  const written = BigInt(String(number));
  return written >= -INT64_END && written < INT64_END ? written : rounded;
}

/** An integer that fits 64 bits: signed, or unsigned if it is written without a sign. */
function readInteger(text: string): bigint | undefined {
  const [, sign, digits] = (text.startsWith("_") ? null : INTEGER.exec(text.replaceAll("_", ""))) ?? [];
  if (digits === undefined || digits.length > 100) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  if (sign === "-") return size <= INT64_END ? -size : undefined;
  return size < (sign === "+" ? INT64_END : 2n * INT64_END) ? size : undefined;
}

function readFloat(text: string): number | undefined {
  const bare = text.replaceAll("_", "");
  const isFloat = text.startsWith(".") ? DOTTED_FLOAT.test(text) : FLOAT.test(bare);
  return isFloat && Number.isFinite(Number(bare)) ? Number(bare) : undefined;
}

/** Go's shortest `%g` of a float32. */
function formatFloat32(value: number): string {
  const single = Math.fround(value);
  if (Number.isNaN(single)) return ".nan";
  if (!Number.isFinite(single)) return single < 0 ? "-.inf" : ".inf";
  if (single === 0) return Object.is(single, -0) ? "-0" : "0";
  let precision = 1;
  while (Math.fround(Number(single.toPrecision(precision))) !== single) precision++;
  const shortest = Number(single.toPrecision(precision));
  const isPlain = Math.abs(shortest) >= 1e-4 && Math.abs(shortest) < 1e6;
  return isPlain ? String(shortest) : shortest.toExponential().replace(/(?<=e[-+])\d$/, "0$&");
}

function spellings(value: Scalar, ...words: string[]): [string, Scalar][] {
  return words
    .flatMap((word) => [word, word.charAt(0).toUpperCase() + word.slice(1), word.toUpperCase()])
    .map((word) => [word, value]);
}
