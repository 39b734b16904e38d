import { fitsInt64, parseFloat64, parseInteger } from "../numbers.ts";
import { Int, type Value } from "../values.ts";

// sprig's lenient conversions: whatever is not a number is 0.
// Mirrors sprig v3.3.0: numeric.go.
// Mirrors spf13/cast v1.7.1: caste.go.

/** A string is read in Go's syntax, so "010" is 8; "3.0" is 3, but "3.7" is 0. */
export function toInt64(value: Value): bigint {
  if (typeof value === "bigint") return value;
  if (value instanceof Int) return value.type === "time.Duration" ? 0n : BigInt.asIntN(64, value.value);
  if (typeof value === "boolean") return BigInt(value);
  if (typeof value === "string") return int64OrZero(parseInteger(value.replace(/\.0+$/, "")));
  if (typeof value !== "number") return 0n;
  // Out of range, an amd64 processor gives the least int64.
  return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : -(2n ** 63n);
}

export function toFloat64(value: Value): number {
  if (typeof value === "string") return parseFloat64(value) ?? 0;
  if (value instanceof Int) return value.named ? 0 : Number(value.value);
  return typeof value === "object" || value === undefined ? 0 : Number(value);
}

/** Go's `strconv.Atoi` with its error ignored: 0 for other text, and the nearest int64 for too large a number. */
export function parseDecimalInt64(text: string): bigint {
  if (!/^[+-]?\d+$/.test(text)) return 0n;
  const value = BigInt(text);
  return fitsInt64(value) ? value : value < 0n ? -(2n ** 63n) : 2n ** 63n - 1n;
}

export function int64OrZero(value: bigint | undefined): bigint {
  return value !== undefined && fitsInt64(value) ? value : 0n;
}
