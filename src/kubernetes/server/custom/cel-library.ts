import { Environment } from "@marcbachmann/cel-js";
import { parseQuantity } from "../../quantity.ts";
import { parseCidr, parseIp } from "../addresses.ts";
import { compilePattern } from "./patterns.ts";

/** The library's own `matches` uses JavaScript's expressions and cannot be replaced, so rules call this name instead. */
export const MATCHES = "matchesGo";

/** An argument that Kubernetes' own function refuses too, which fails the rule. */
export class ArgumentError extends Error {}

class Quantity {
  readonly value: bigint;

  constructor(text: string) {
    this.value = parseQuantity(text) ?? fail();
  }
}

type Ordered = string | number | bigint;

/** CEL with the commoner functions that Kubernetes adds. A rule that calls another cannot be evaluated. */
export function createEnvironment(): Environment {
  const environment = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerVariable("self", "dyn")
    .registerVariable("oldSelf", "dyn")
    .registerType("Quantity", Quantity);
  const functions = {
    [`string.${MATCHES}(string): bool`]: (text: string, pattern: string) => matcherOf(pattern, text).find(),
    "string.find(string): string": (text: string, pattern: string) => {
      const matcher = matcherOf(pattern, text);
      return matcher.find() ? matcher.group() : "";
    },
    "string.replace(string, string): string": (text: string, from: string, to: string) =>
      text.replaceAll(from, () => to),
    "isQuantity(string): bool": (text: string) => parseQuantity(text) !== undefined,
    "quantity(string): Quantity": (text: string) => new Quantity(text),
    "Quantity.isGreaterThan(Quantity): bool": (a: Quantity, b: Quantity) => a.value > b.value,
    "Quantity.isLessThan(Quantity): bool": (a: Quantity, b: Quantity) => a.value < b.value,
    "Quantity.compareTo(Quantity): int": (a: Quantity, b: Quantity) => BigInt(Math.sign(Number(a.value - b.value))),
    "isIP(string): bool": (text: string) => parseIp(text) !== undefined,
    "isCIDR(string): bool": (text: string) => parseCidr(text) !== undefined,
    "list<dyn>.isSorted(): bool": (list: Ordered[]) => list.every((item, index) => (list[index - 1] ?? item) <= item),
    "list<dyn>.min(): dyn": (list: Ordered[]) => list.reduce((a, b) => (b < a ? b : a)),
    "list<dyn>.max(): dyn": (list: Ordered[]) => list.reduce((a, b) => (b > a ? b : a)),
    "list<dyn>.sum(): dyn": (list: bigint[]) => (list.length > 0 ? list.reduce((a, b) => a + b) : 0n),
  };
  for (const [signature, handler] of Object.entries(functions)) environment.registerFunction(signature, handler);
  return environment;
}

function matcherOf(
  pattern: string,
  text: string,
): ReturnType<NonNullable<ReturnType<typeof compilePattern>>["matcher"]> {
  return (compilePattern(pattern) ?? fail()).matcher(text);
}

function fail(): never {
  throw new ArgumentError();
}
