import { fail, withFallback } from "./errors.ts";
import { checkLength, spend } from "./limits.ts";
import { receiveLiteral, receiveValue, type Runtime, valueOfLiteral } from "./signature.ts";
import type { Operand, Pipeline, TemplateSpan } from "./syntax.ts";
import {
  entryOf,
  Int,
  isMap,
  isTrue,
  type ParameterType,
  StringMap,
  Struct,
  type TemplateFunction,
  typeOf,
  type Value,
} from "./values.ts";

// Mirrors Go 1.26: src/text/template/exec.go.

/** Go's `missingkey` option. */
export type MissingKey = "default" | "invalid" | "zero" | "error";

export interface TemplateExecution {
  readonly missingKey: MissingKey;
  readonly runtime: Runtime;
  /** The command under way, for errors. */
  span: TemplateSpan;
}

export interface TemplateScope {
  readonly execution: TemplateExecution;
  readonly dot: Value;
  /** A stack, which blocks share with the template around them. */
  readonly variables: { readonly name: string; value: Value }[];
}

/** What a command is called with: its own arguments, then the result of the command before it. */
interface Input {
  readonly args: readonly Operand[];
  readonly piped: readonly Value[];
}

const NO_INPUT: Input = { args: [], piped: [] };

/** The pipeline's value, which its variables take too. */
export function evaluatePipeline({ commands, variables, assigns }: Pipeline, scope: TemplateScope): Value {
  let piped: Value[] = [];
  for (const { head, args, span } of commands) {
    spend(1);
    scope.execution.span = span;
    // Go unwraps each result, and a nil one becomes a missing one: `.nothing.x` fails, but `(.nothing).x` does not.
    piped = [evaluate(head, { args, piped }, scope) ?? undefined];
  }
  const [value] = piped;
  for (const name of variables) {
    if (assigns) findVariable(name, scope).value = value;
    else scope.variables.push({ name, value });
  }
  return value;
}

export function findVariable(name: string, scope: TemplateScope): { value: Value } {
  return scope.variables.findLast((variable) => variable.name === name) ?? fail(`undefined variable: ${name}`);
}

function evaluate(operand: Operand, input: Input, scope: TemplateScope): Value {
  if (operand.type === "function") return callFunction(operand.name, operand.callee, input, scope);
  if (operand.type === "field") {
    return evaluateField(evaluate(operand.receiver, NO_INPUT, scope), operand.name, input, scope);
  }
  if (countOf(input)) fail("can't give argument to non-function");
  switch (operand.type) {
    case "literal":
      return valueOfLiteral(operand);
    case "variable":
      return findVariable(operand.name, scope).value;
    case "pipeline":
      return evaluatePipeline(operand.pipeline, scope);
    case "dot":
      return scope.dot;
    case "nil":
      return fail("nil is not a command");
  }
}

function evaluateField(receiver: Value, name: string, input: Input, scope: TemplateScope): Value {
  const { missingKey } = scope.execution;
  if (receiver === null) fail(`nil pointer evaluating interface {}.${name}`);
  if (receiver === undefined) {
    return missingKey === "error" ? fail(`nil data; no entry for key "${name}"`) : undefined;
  }
  if (!isMap(receiver)) return callFunction(name, findMethod(receiver, name), input, scope);
  if (countOf(input)) fail(`${name} is not a method but has arguments`);
  const value = entryOf(receiver, name);
  if (value !== undefined) return value;
  if (missingKey === "error") fail(`map has no entry for key "${name}"`, "missing-key");
  if (missingKey !== "zero") return undefined;
  return receiver instanceof StringMap ? "" : null;
}

function findMethod(receiver: Value, name: string): TemplateFunction {
  const methods = receiver instanceof Struct ? receiver.methods() : receiver instanceof Int && receiver.named?.methods;
  const method = methods && Object.hasOwn(methods, name) && methods[name];
  return method || fail(`can't evaluate field ${name} in type ${typeOf(receiver)}`);
}

function callFunction(name: string, callee: TemplateFunction, input: Input, scope: TemplateScope): Value {
  const { fixed, variadic } = callee;
  const count = countOf(input);
  if (variadic ? count < fixed.length : count !== fixed.length) {
    fail(`wrong number of args for ${name}: want ${variadic ? "at least " : ""}${fixed.length} got ${count}`);
  }
  const { span, runtime } = scope.execution;
  const received: unknown[] = [];
  for (let index = 0; index < count; index++) {
    const type = fixed[index] ?? variadic ?? "any";
    const operand = input.args[index];
    const argument = operand ? receiveOperand(operand, type, scope) : receiveValue(input.piped[0], type);
    // These two stop at the first argument that settles them, and never evaluate the rest.
    if ((name === "and" || name === "or") && isTrue(argument as Value) === (name === "or")) return argument as Value;
    if (typeof argument === "string") spend(argument.length / 16);
    received.push(argument);
  }
  scope.execution.span = span;
  if (variadic) received.push(received.splice(fixed.length));
  const result = withFallback(
    () => callee.call(...received, runtime),
    (reason) => fail(`error calling ${name}: ${reason}`),
  );
  if (typeof result === "string") {
    checkLength(result.length);
    spend(result.length / 16);
  }
  return result;
}

function receiveOperand(operand: Operand, type: ParameterType, scope: TemplateScope): unknown {
  if (operand.type === "literal") return receiveLiteral(operand, type);
  return receiveValue(operand.type === "nil" ? undefined : evaluate(operand, NO_INPUT, scope), type);
}

function countOf({ args, piped }: Input): number {
  return args.length + piped.length;
}
