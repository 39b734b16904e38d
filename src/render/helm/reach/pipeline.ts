import { type Mutations, resultOf } from "./functions.ts";
import {
  ANY_KEY,
  asData,
  asDot,
  BUILT,
  CONTEXT,
  fieldOf,
  GIVEN,
  isBuilt,
  MATCH,
  MATCHES,
  named,
  NUMBER,
  type Shape,
  union,
  Untraceable,
} from "./shape.ts";
import { EVERYTHING, literalOf, prefixesOfGlob, prefixesOfPath } from "./texts.ts";

/** What a chart's templates have been seen to do so far. */
export interface Trace extends Mutations {
  readonly prefixes: Set<string>;
  readsApiVersions: boolean;
  /** How often a variable has turned out to hold more than was thought. */
  widenings: number;
  include(name: Shape, dot: Shape): void;
  tpl(text: Shape, dot: Shape): void;
}

export interface Scope {
  readonly trace: Trace;
  /** One for each name, whatever block declares it, with all that it is ever given. */
  readonly variables: Map<string, Shape>;
  dot: Shape;
}

interface Cursor {
  readonly tokens: readonly string[];
  at: number;
}

/** Follows one action's pipeline. Gives its value, or for a `range` its elements. */
export function follow(tokens: readonly string[], scope: Scope, keyword: string | undefined): Shape {
  const cursor = { tokens, at: 0 };
  if (keyword !== "range") return pipeline(cursor, scope);
  const [element, key] = declared(cursor).reverse();
  const value = pipeline(cursor, scope);
  const elements = fieldOf(value, ANY_KEY);
  if (key) assign(key, value.join() === MATCHES ? [MATCH] : [isBuilt(value) ? BUILT : GIVEN], scope);
  if (element) assign(element, elements, scope);
  return elements;
}

export function isAssignment(tokens: readonly string[]): boolean {
  return tokens[1] === ":=" || tokens[1] === "=";
}

function pipeline(cursor: Cursor, scope: Scope): Shape {
  const [variable] = declared(cursor);
  let value = command(cursor, scope, []);
  while (cursor.tokens[cursor.at] === "|") {
    cursor.at++;
    if (!isAtEnd(cursor)) value = command(cursor, scope, [value]);
  }
  return variable ? assign(variable, value, scope) : value;
}

function declared(cursor: Cursor): string[] {
  const names: string[] = [];
  for (; [",", ":=", "="].includes(cursor.tokens[cursor.at + 1] ?? ""); cursor.at += 2)
    names.push(cursor.tokens[cursor.at] ?? "");
  return names;
}

function assign(name: string, value: Shape, { variables, trace }: Scope): Shape {
  const known = variables.get(name);
  const shape = name === "$" ? asDot(value) : named(value);
  const all = known ? union(known, shape) : shape;
  if (known && all.some((fact) => !known.includes(fact))) trace.widenings++;
  variables.set(name, all);
  return shape;
}

function command(cursor: Cursor, scope: Scope, piped: readonly Shape[]): Shape {
  const head = operand(cursor, scope);
  const args: Shape[] = [];
  while (!isAtEnd(cursor)) args.push(operand(cursor, scope)([]));
  return head([...args, ...piped]);
}

function isAtEnd({ tokens, at }: Cursor): boolean {
  const token = tokens[at];
  return token === undefined || token === "|" || token.startsWith(")");
}

/** Its value, once its arguments are known. */
function operand(cursor: Cursor, scope: Scope): (args: readonly Shape[]) => Shape {
  let token = cursor.tokens[cursor.at++] ?? "";
  if (/^["`]/.test(token)) return () => literalOf(token);
  if (/^(?:['+-]|\.?\d)/.test(token)) return () => [/^(?:0|[1-9]\d*)$/.test(token) ? NUMBER + token : GIVEN];
  if (!/^[.$(]/.test(token)) return (args) => call(token, args, scope.trace);
  const inner = token === "(" ? pipeline(cursor, scope) : undefined;
  if (inner) token = cursor.tokens[cursor.at++] ?? "";
  const [start = "", ...fields] = token === "." ? [] : token.split(".");
  const receiver = inner ?? (start === "" ? scope.dot : scope.variables.get(start));
  // Several values that `tpl` is given as one text could share a variable.
  if (!receiver) throw new Untraceable();
  return (args) => chain(receiver, fields, args, scope.trace);
}

function call(name: string, args: readonly Shape[], trace: Trace): Shape {
  if (name !== "include" && name !== "tpl") return resultOf(name, args, trace);
  trace[name](args[0] ?? [], asDot(args[1] ?? []));
  return [BUILT];
}

function chain(receiver: Shape, fields: readonly string[], args: readonly Shape[], trace: Trace): Shape {
  let value = receiver;
  for (const [index, field] of fields.entries()) {
    if ((field === "Files" || field === "Capabilities") && value.includes(CONTEXT)) {
      const rest = fields.slice(index + 1);
      const others = value.filter((fact) => fact !== CONTEXT);
      asData(union(...args));
      const own = field === "Files" ? readFiles(rest, args, trace) : readCapabilities(rest, trace);
      return others.length > 0 ? union(own, chain(others, fields.slice(index), args, trace)) : own;
    }
    value = fieldOf(value, field);
  }
  return args.length === 0 ? value : resultOf("a method", [value, ...args], trace);
}

function readFiles([method, ...rest]: readonly string[], [path]: readonly Shape[], { prefixes }: Trace): Shape {
  const isKnown = path && rest.length === 0 && ["Get", "GetBytes", "Lines", "Glob"].includes(method ?? "");
  const read = isKnown ? (method === "Glob" ? prefixesOfGlob : prefixesOfPath)(path) : [EVERYTHING];
  for (const prefix of read) prefixes.add(prefix);
  if (!isKnown || method === "Lines") return [BUILT];
  return [method === "Glob" ? MATCHES : GIVEN];
}

function readCapabilities([field]: readonly string[], trace: Trace): Shape {
  trace.readsApiVersions ||= field !== "KubeVersion" && field !== "HelmVersion";
  return [BUILT];
}
