import { fail } from "../errors.ts";
import { formatValue } from "../format/value.ts";
import { spend } from "../limits.ts";
import { parseInteger } from "../numbers.ts";
import { fn, type Functions } from "../signature.ts";
import { Int, IntList, type Value } from "../values.ts";
import { int64OrZero, parseDecimalInt64, toFloat64, toInt64 } from "./conversion.ts";
import { add, calculate, divide, multiply, subtract } from "./decimal.ts";

// Mirrors sprig v3.3.0: numeric.go, functions.go.

export function mathFunctions(): Functions {
  const max = fn(["any", "...any"], (first, rest) => fold([first, ...rest], (a, b) => (a > b ? a : b)));
  return {
    int: fn(["any"], (value) => new Int(toInt64(value))),
    int64: fn(["any"], toInt64),
    float64: fn(["any"], toFloat64),
    atoi: fn(["string"], (text) => new Int(parseDecimalInt64(text))),
    toDecimal: fn(["any"], (value) => {
      const [, sign, digits] = /^([+-]?)([0-7]+)$/.exec(formatValue(value)) ?? [];
      return digits ? int64OrZero(parseInteger(`${sign}0o${digits}`)) : 0n;
    }),

    add: fn(["...any"], (values) => fold([0n, ...values], (a, b) => a + b)),
    add1: fn(["any"], (value) => fold([value, 1n], (a, b) => a + b)),
    sub: fn(["any", "any"], (x, y) => fold([x, y], (a, b) => a - b)),
    mul: fn(["any", "...any"], (first, rest) => fold([first, ...rest], (a, b) => a * b)),
    div: fn(["any", "any"], (x, y) => fold([x, y], (a, b) => a / (b || fail("integer divide by zero")))),
    mod: fn(["any", "any"], (x, y) => fold([x, y], (a, b) => a % (b || fail("integer divide by zero")))),
    max,
    biggest: max,
    min: fn(["any", "...any"], (first, rest) => fold([first, ...rest], (a, b) => (a < b ? a : b))),

    addf: fn(["...any"], (values) => calculate([0, ...values].map(toFloat64), add)),
    add1f: fn(["any"], (value) => calculate([toFloat64(value), 1], add)),
    subf: fn(["any", "...any"], (first, rest) => calculate([first, ...rest].map(toFloat64), subtract)),
    mulf: fn(["any", "...any"], (first, rest) => calculate([first, ...rest].map(toFloat64), multiply)),
    divf: fn(["any", "...any"], (first, rest) => calculate([first, ...rest].map(toFloat64), divide)),
    maxf: fn(["any", "...any"], (first, rest) => Math.max(toFloat64(first), ...rest.map(toFloat64))),
    minf: fn(["any", "...any"], (first, rest) => Math.min(toFloat64(first), ...rest.map(toFloat64))),
    floor: fn(["any"], (value) => Math.floor(toFloat64(value))),
    ceil: fn(["any"], (value) => Math.ceil(toFloat64(value))),
    // A negative number's fraction is negative, so it always rounds down: -2.4 gives -3.
    round: fn(["any", "int", "...float64"], (value, places, [threshold = 0.5]) => {
      const scale = places < 0 ? 1 / Number(`1e${-places}`) : Number(`1e${places}`);
      const scaled = toFloat64(value) * scale;
      return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
    }),

    until: fn(["int"], (count) => IntList.from(series(0, count, count < 0 ? -1 : 1), (n) => new Int(n))),
    untilStep: fn(["int", "int", "int"], (start, stop, step) =>
      IntList.from(series(start, stop, step), (n) => new Int(n)),
    ),
    seq: fn(["...int"], sequence),
  };
}

/** Each result wraps around, as an int64 does. */
function fold(values: readonly Value[], operate: (a: bigint, b: bigint) => bigint): bigint {
  return values.map(toInt64).reduce((a, b) => BigInt.asIntN(64, operate(a, b)));
}

function series(start: number, stop: number, step: number): number[] {
  const length = step === 0 ? 0 : Math.max(Math.ceil((stop - start) / step), 0);
  spend(length);
  return Array.from({ length }, (_, index) => start + index * step);
}

/** Like the command: `seq last`, `seq first last` or `seq first step last`. */
function sequence(args: readonly number[]): string {
  const last = args.at(-1);
  if (last === undefined || args.length > 3) return "";
  const [first = 1, step] = args.slice(0, -1);
  const direction = last < first ? -1 : 1;
  return series(first, last + direction, step ?? direction).join(" ");
}
