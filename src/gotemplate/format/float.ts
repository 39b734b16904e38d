// Mirrors Go 1.26: src/internal/strconv/ftoa.go.

/** A number's significant digits, and how many of them stand before the point. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

/** Go's `%e`, `%f` and `%g`. With no precision, the fewest digits that give the number back. */
export function formatFloat(value: number, verb: "e" | "f" | "g", precision?: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+Inf" : "-Inf";
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  const decimal = precision === undefined ? shortestDecimal(Math.abs(value)) : exactDecimal(Math.abs(value));
  if (verb === "g") return sign + general(decimal, precision === 0 ? 1 : precision);
  if (verb === "e") return sign + scientific(decimal, precision ?? Math.max(decimal.digits.length - 1, 0));
  return sign + fixed(decimal, precision ?? Math.max(decimal.digits.length - decimal.point, 0));
}

export function shortestDecimal(size: number): Decimal {
  const [mantissa = "", exponent] = size.toExponential().split("e");
  return trimmed(mantissa.replace(".", ""), Number(exponent) + 1);
}

/** The integer and the power of two whose product is exactly this number. */
export function binaryParts(size: number): { mantissa: bigint; exponent: number } {
  const [bits = 0n] = new BigUint64Array(Float64Array.of(size).buffer);
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits);
  return { mantissa: biased ? fraction + 2n ** 52n : fraction, exponent: Math.max(biased, 1) - 1075 };
}

// JavaScript's toFixed would do, but that it rounds a tie up where Go rounds it to even.
function exactDecimal(size: number): Decimal {
  const { mantissa, exponent } = binaryParts(size);
  const digits = String(mantissa * (exponent < 0 ? 5n : 2n) ** BigInt(Math.abs(exponent)));
  return trimmed(digits, digits.length + Math.min(exponent, 0));
}

function trimmed(digits: string, point: number): Decimal {
  const significant = digits.replace(/0+$/, "");
  return { digits: significant, point: significant ? point : 1 };
}

function round({ digits, point }: Decimal, count: number): Decimal {
  if (count >= digits.length) return { digits, point };
  if (count < 0) return trimmed("", 1);
  const [kept, rest] = [BigInt(digits.slice(0, count)), digits.slice(count)];
  const isUp = rest === "5" ? kept % 2n === 1n : rest > "5";
  const rounded = String(isUp ? kept + 1n : kept);
  return trimmed(rounded, point + rounded.length - count);
}

function general(exact: Decimal, precision: number | undefined): string {
  const decimal = precision === undefined ? exact : round(exact, precision);
  const { digits, point } = decimal;
  if (point < -3 || point > (precision ?? 6)) return scientific(decimal, digits.length - 1);
  return fixed(decimal, Math.max(digits.length - point, 0));
}

function scientific(decimal: Decimal, places: number): string {
  const { digits, point } = round(decimal, places + 1);
  const exponent = String(Math.abs(point - 1)).padStart(2, "0");
  return `${fixed({ digits, point: 1 }, places)}e${point < 1 ? "-" : "+"}${exponent}`;
}

function fixed(decimal: Decimal, places: number): string {
  const { digits, point } = round(decimal, decimal.point + places);
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  return places ? `${whole}.${fraction.padEnd(places, "0")}` : whole;
}
