import type { Json } from "../../../support/json.ts";
import { parseQuantity } from "../../quantity.ts";
import { isBase64, isTimestamp } from "../formats.ts";
import { wrongType } from "../problem.ts";
import type { ScalarType } from "./types.ts";

interface ScalarRule {
  /** What Go reads a null as, in a list or map. */
  readonly zero: Json;
  /** Why Go cannot read this value, if it cannot. */
  fault(value: Json): string | undefined;
}

const QUANTITY = "must be a quantity such as 500m, 2 or 1Gi (the units are m, k, M, G, T, P, E and Ki to Ei)";

export const SCALARS: Readonly<Record<ScalarType, ScalarRule>> = {
  any: { zero: null, fault: () => undefined },
  boolean: { zero: false, fault: (value) => (typeof value === "boolean" ? undefined : wrongType("a boolean", value)) },
  string: { zero: "", fault: (value) => (typeof value === "string" ? undefined : wrongType("a string", value)) },
  number: {
    zero: 0,
    fault: (value) =>
      typeof value === "number" || typeof value === "bigint" ? undefined : wrongType("a number", value),
  },
  int32: { zero: 0, fault: (value) => integerFault(value, 32) },
  int64: { zero: 0, fault: (value) => integerFault(value, 64) },
  "int-or-string": { zero: 0, fault: (value) => (typeof value === "string" ? undefined : integerFault(value, 32)) },
  quantity: { zero: 0n, fault: (value) => (parseQuantity(value) === undefined ? QUANTITY : undefined) },
  byte: {
    zero: "",
    // Go also reads bytes from a list of numbers.
    fault: (value) => (Array.isArray(value) && value.every(isByte) ? undefined : textFault(value, isBase64, "base64")),
  },
  time: { zero: "", fault: (value) => textFault(value, isTimestamp, "a time such as 2026-01-31T12:00:00Z") },
};

function integerFault(value: Json, bits: number): string | undefined {
  if (typeof value !== "number" && typeof value !== "bigint") return wrongType("an integer", value);
  if (typeof value === "number" && !Number.isInteger(value)) return "must be a whole number";
  return value >= -(2 ** (bits - 1)) && value < 2 ** (bits - 1) ? undefined : `must fit in ${bits} bits`;
}

function textFault(value: Json, isValid: (text: string) => boolean, form: string): string | undefined {
  if (typeof value !== "string") return wrongType("a string", value);
  return isValid(value) ? undefined : `must be ${form}`;
}

function isByte(value: Json): boolean {
  return value === null || (typeof value === "number" && value === (value & 0xff));
}
