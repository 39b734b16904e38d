import { Environment } from "@marcbachmann/cel-js";
import type { Matcher } from "re2js";
import { parseQuantity } from "../../quantity.ts";
import { parseCidr, parseIp } from "../addresses.ts";
import { compilePattern } from "./patterns.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiserver/pkg/cel/library/regex.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiserver/pkg/cel/library/lists.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiserver/pkg/cel/library/quantity.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiserver/pkg/cel/library/ip.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiserver/pkg/cel/library/cidr.go.

/** The CEL library's versions of these follow JavaScript and cannot be overridden, so calls are renamed to ours. */
const REPLACED_METHOD = /\.(matches|lowerAscii|upperAscii)\s*\(/g;
/** An IPv4 number or a prefix length with a leading zero, or an IPv4 address in IPv6's form. */
const LAX_ADDRESS = /^0\d+\.|[./]0\d|^[0:]+:ffff:[^:]+(:[^:]+)?$/i;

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
    "string.matchesGo(string): bool": (text: string, pattern: string) => matcherOf(pattern, text).find(),
    "string.lowerAsciiGo(): string": (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
    "string.upperAsciiGo(): string": (text: string) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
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
    "isIP(string): bool": (text: string) => parseIp(text) !== undefined && !LAX_ADDRESS.test(text),
    "isCIDR(string): bool": (text: string) => parseCidr(text) !== undefined && !LAX_ADDRESS.test(text),
    "list<dyn>.isSorted(): bool": ([...list]: Ordered[]) =>
      list.every((item, index) => (list[index - 1] ?? item) <= item),
    "list<dyn>.min(): dyn": ([...list]: Ordered[]) => list.reduce((a, b) => (b < a ? b : a)),
    "list<dyn>.max(): dyn": ([...list]: Ordered[]) => list.reduce((a, b) => (b > a ? b : a)),
    "list<dyn>.sum(): dyn": ([...list]: bigint[]) => (list.length > 0 ? list.reduce((a, b) => a + b) : 0n),
  };
  for (const [signature, handler] of Object.entries(functions)) environment.registerFunction(signature, handler);
  return environment;
}

/** A rule's code, with no string in it, as it calls our versions of methods. */
export function withOwnMethods(code: string): string {
  return code.replace(REPLACED_METHOD, ".$1Go(");
}

function matcherOf(pattern: string, text: string): Matcher {
  return (compilePattern(pattern) ?? fail()).matcher(text);
}

function fail(): never {
  throw new ArgumentError();
}
