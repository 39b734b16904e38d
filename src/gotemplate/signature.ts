import { fail } from "./errors.ts";
import type { Literal } from "./syntax.ts";
import { asNil, Int, type ParameterType, type Received, type TemplateFunction, typeOf, type Value } from "./values.ts";

// Mirrors Go 1.26: src/text/template/exec.go.

/** What a function can use beyond its arguments. */
export interface Runtime {
  /** The next of a fixed series of numbers in [0, 1), so that equal templates give equal output. */
  random(): number;
  readonly parseYaml: ((text: string) => unknown) | undefined;
}

type Parameter = ParameterType | `...${ParameterType}`;
type Argument<P> = P extends `...${infer T extends ParameterType}` ? Received[T][] : Received[P & ParameterType];

export type Functions = Readonly<Record<string, TemplateFunction>>;

/** Declares a function. A variadic parameter arrives as one array, and the runtime follows the arguments. */
export function fn<const P extends readonly Parameter[]>(
  parameters: P,
  call: (...args: [...{ -readonly [I in keyof P]: Argument<P[I]> }, Runtime]) => Value,
): TemplateFunction {
  const last = parameters.at(-1);
  const variadic = last?.startsWith("...") ? (last.slice(3) as ParameterType) : undefined;
  const fixed = (variadic ? parameters.slice(0, -1) : parameters) as readonly ParameterType[];
  return { fixed, variadic, call: call as TemplateFunction["call"] };
}

/** Checks a computed value against a parameter. Go converts nothing here, not even between kinds of number. */
export function receiveValue(value: Value, type: ParameterType): unknown {
  if (type === "any") return value ?? null;
  if (value === undefined && type === "dict") return asNil({});
  if (value === undefined && type === "[]interface {}") return asNil([]);
  const expected = type === "dict" ? "map[string]interface {}" : type;
  if (value === undefined) fail(`invalid value; expected ${expected}`);
  const actual = value === null ? "interface {}" : typeOf(value);
  if (actual !== expected) fail(`wrong type for value; expected ${expected}; got ${actual}`);
  if (!(value instanceof Int)) return value;
  return type === "time.Duration" ? value.value : Number(value.value);
}

/** A literal, unlike a computed value, takes the parameter's type where it fits. */
export function receiveLiteral(literal: Literal, type: ParameterType): unknown {
  const { integer, float } = literal;
  if (type === "int" || type === "time.Duration") {
    if (integer === undefined || integer >= 2n ** 63n) fail(`expected integer; found ${literal.source}`);
    return type === "int" ? Number(integer) : integer;
  }
  if (type === "uint32") {
    if (integer === undefined || integer < 0n) fail(`expected unsigned integer; found ${literal.source}`);
    return Number(BigInt.asUintN(32, integer));
  }
  if (type === "float64") return float ?? fail(`expected float; found ${literal.source}`);
  return receiveValue(valueOfLiteral(literal), type);
}

export function valueOfLiteral({ value, source }: Literal): Value {
  if (value instanceof Int && value.value >= 2n ** 63n) fail(`${source} overflows int`);
  return value;
}
