import type { Json } from "../support/json.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/api/resource/quantity.go.

/** A quantity of 1, in the billionths that Kubernetes keeps. */
export const ONE = 1_000_000_000n;

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_SUFFIXES = "num kMGTPE";
/** Kubernetes caps quantities near 10^19, so a larger exponent would only cost time. */
const LARGEST_EXPONENT = 100;

/** The value of `500m`, `1Gi` or `1e3` in billionths, rounded away from zero; undefined if it is no quantity. */
export function parseQuantity(value: Json | undefined): bigint | undefined {
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "bigint") return undefined;
  const text = String(value).trim();
  const match = text ? QUANTITY.exec(text) : null;
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", binary, decimal, exponent = "0"] = match;
  const digits = BigInt(`0${whole}${fraction}`) << BigInt(binary ? 10 * " KMGTPE".indexOf(binary) : 0);
  const power = (decimal ? 3 * DECIMAL_SUFFIXES.indexOf(decimal) : 9 + Number(exponent)) - fraction.length;
  const scale = 10n ** BigInt(Math.min(Math.abs(power), LARGEST_EXPONENT));
  const size = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === "-" ? -size : size;
}
