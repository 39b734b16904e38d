import { compareStrings } from "../bytes.ts";
import { fail } from "../errors.ts";
import { fn, type Functions } from "../signature.ts";
import { integerOf, isDeepEqual, isNil, kindOf, Struct, typeOf, type Value } from "../values.ts";

// Mirrors Go 1.26: src/text/template/funcs.go.

/** Integers of any type compare with each other, but not with a float: `eq .replicas 3` fails. */
export function comparisonFunctions(): Functions {
  return {
    eq: fn(["any", "...any"], (a, others) => {
      if (!others.length) fail("missing argument for comparison");
      return others.some((b) => isEqual(a, b));
    }),
    ne: fn(["any", "any"], (a, b) => !isEqual(a, b)),
    lt: fn(["any", "any"], isLess),
    le: fn(["any", "any"], (a, b) => isLess(a, b) || isEqual(a, b)),
    gt: fn(["any", "any"], (a, b) => !isLess(a, b) && !isEqual(a, b)),
    ge: fn(["any", "any"], (a, b) => !isLess(a, b)),
  };
}

function isEqual(left: Value, right: Value): boolean {
  if (left === null || right === null) return isNil(left) && isNil(right);
  const [a, b] = [integerOf(left) ?? left, integerOf(right) ?? right];
  if (kindOf(a) !== kindOf(b)) failIncompatible(left, right);
  if (typeof a !== "object" || kindOf(a) === "ptr") return a === b;
  if (a instanceof Struct) return isDeepEqual(a, b);
  return isNil(a) || isNil(b) ? isNil(a) && isNil(b) : fail(`non-comparable type ${typeOf(b)}`);
}

function isLess(left: Value, right: Value): boolean {
  const [a, b] = [integerOf(left) ?? left, integerOf(right) ?? right];
  if (typeof a === "string" && typeof b === "string") return compareStrings(a, b) < 0;
  if (typeof a === "number" && typeof b === "number") return a < b;
  if (typeof a === "bigint" && typeof b === "bigint") return a < b;
  return kindOf(a) === kindOf(b) ? fail("invalid type for comparison") : failIncompatible(left, right);
}

function failIncompatible(a: Value, b: Value): never {
  return fail(`incompatible types for comparison: ${typeOf(a)} and ${typeOf(b)}`);
}
