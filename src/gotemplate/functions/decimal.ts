import { fail } from "../errors.ts";
import { shortestDecimal } from "../format/float.ts";
import { spend } from "../limits.ts";

// sprig computes with floats in decimal, so that `addf 0.1 0.2` is 0.3.
// Mirrors shopspring/decimal v1.4.0: decimal.go.

/** `units` times ten to the `exponent`. */
interface Decimal {
  readonly units: bigint;
  readonly exponent: number;
}

const QUOTIENT_PLACES = 16;

export function calculate(values: readonly number[], operate: (a: Decimal, b: Decimal) => Decimal): number {
  spend(values.length ** 2);
  const { units, exponent } = values.map(toDecimal).reduce(operate);
  return Number(`${units}e${exponent}`);
}

export function add(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  return { units: unitsAt(a, exponent) + unitsAt(b, exponent), exponent };
}

export function subtract(a: Decimal, b: Decimal): Decimal {
  return add(a, { ...b, units: -b.units });
}

export function multiply(a: Decimal, b: Decimal): Decimal {
  return { units: a.units * b.units, exponent: a.exponent + b.exponent };
}

/** Rounds half away from zero. */
export function divide(a: Decimal, b: Decimal): Decimal {
  if (b.units === 0n) fail("decimal division by 0");
  const scaled = { ...a, exponent: a.exponent + QUOTIENT_PLACES };
  const exponent = Math.min(scaled.exponent, b.exponent);
  const doubled = (2n * unitsAt(scaled, exponent)) / unitsAt(b, exponent);
  return { units: (doubled + (doubled < 0n ? -1n : 1n)) / 2n, exponent: -QUOTIENT_PLACES };
}

function toDecimal(value: number): Decimal {
  if (!Number.isFinite(value)) fail(`cannot create a decimal from ${value}`);
  const { digits, point } = shortestDecimal(Math.abs(value));
  return { units: value < 0 ? -BigInt(digits) : BigInt(digits), exponent: point - digits.length };
}

function unitsAt({ units, exponent }: Decimal, wanted: number): bigint {
  return units * 10n ** BigInt(exponent - wanted);
}
