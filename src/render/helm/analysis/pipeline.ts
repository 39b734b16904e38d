// Evaluates one action's pipeline over possible values instead of real ones, and records what it reads.

import { type Mutations, resultOf } from "./functions.ts";
import {
  ANY_KEY,
  AS_WRITTEN,
  asData,
  asDot,
  BUILT,
  CONTEXT,
  fieldOf,
  isBuilt,
  MATCH,
  MATCHES,
  NUMBER,
  onceNamed,
  type PossibleValues,
  union,
  Untraceable,
} from "./possible-values.ts";
import { ANY_PATH, literalOf, prefixesOfGlob, prefixesOfPath } from "./texts.ts";

/** What a chart's templates have been seen to do so far. */
export interface AnalysisState extends Mutations {
  readonly prefixes: Set<string>;
  readsApiVersions: boolean;
  /** How often a variable gained a possible value. A body is analysed again until this stops growing. */
  variableUpdates: number;
  include(name: PossibleValues, dot: PossibleValues): void;
  tpl(text: PossibleValues, dot: PossibleValues): void;
}

export interface AnalysisScope {
  readonly state: AnalysisState;
  /** Every value that each name is ever assigned. Block scopes are ignored. */
  readonly variables: Map<string, PossibleValues>;
  dot: PossibleValues;
}

interface Cursor {
  readonly tokens: readonly string[];
  at: number;
}

/** Follows one action's pipeline. Gives its value, or for a `range` its elements. */
export function followPipeline(
  tokens: readonly string[],
  scope: AnalysisScope,
  keyword: string | undefined,
): PossibleValues {
  const cursor = { tokens, at: 0 };
  if (keyword !== "range") return pipeline(cursor, scope);
  const [element, key] = declared(cursor).reverse();
  const value = pipeline(cursor, scope);
  const elements = fieldOf(value, ANY_KEY);
  if (key) assign(key, value.join() === MATCHES ? [MATCH] : [isBuilt(value) ? BUILT : AS_WRITTEN], scope);
  if (element) assign(element, elements, scope);
  return elements;
}

export function isAssignment(tokens: readonly string[]): boolean {
  return tokens[1] === ":=" || tokens[1] === "=";
}

function pipeline(cursor: Cursor, scope: AnalysisScope): PossibleValues {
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

function assign(name: string, value: PossibleValues, { variables, state }: AnalysisScope): PossibleValues {
  const known = variables.get(name);
  const possible = name === "$" ? asDot(value) : onceNamed(value);
  const all = known ? union(known, possible) : possible;
  if (known && all.some((fact) => !known.includes(fact))) state.variableUpdates++;
  variables.set(name, all);
  return possible;
}

function command(cursor: Cursor, scope: AnalysisScope, piped: readonly PossibleValues[]): PossibleValues {
  const head = operand(cursor, scope);
  const args: PossibleValues[] = [];
  while (!isAtEnd(cursor)) args.push(operand(cursor, scope)([]));
  return head([...args, ...piped]);
}

function isAtEnd({ tokens, at }: Cursor): boolean {
  const token = tokens[at];
  return token === undefined || token === "|" || token.startsWith(")");
}

/** Reads an operand. It may be a function or method, so the result takes the arguments. */
function operand(cursor: Cursor, scope: AnalysisScope): (args: readonly PossibleValues[]) => PossibleValues {
  let token = cursor.tokens[cursor.at++] ?? "";
  if (/^["`]/.test(token)) return () => literalOf(token);
  if (/^(?:['+-]|\.?\d)/.test(token)) return () => [/^(?:0|[1-9]\d*)$/.test(token) ? NUMBER + token : AS_WRITTEN];
  if (!/^[.$(]/.test(token)) return (args) => call(token, args, scope.state);
  const inner = token === "(" ? pipeline(cursor, scope) : undefined;
  if (inner) token = cursor.tokens[cursor.at++] ?? "";
  const [start = "", ...fields] = token === "." ? [] : token.split(".");
  const receiver = inner ?? (start === "" ? scope.dot : scope.variables.get(start));
  // An undeclared variable may come from another value, if `toYaml` joined the two for `tpl`.
  if (!receiver) throw new Untraceable();
  return (args) => chain(receiver, fields, args, scope.state);
}

function call(name: string, args: readonly PossibleValues[], state: AnalysisState): PossibleValues {
  if (name !== "include" && name !== "tpl") return resultOf(name, args, state);
  state[name](args[0] ?? [], asDot(args[1] ?? []));
  return [BUILT];
}

function chain(
  receiver: PossibleValues,
  fields: readonly string[],
  args: readonly PossibleValues[],
  state: AnalysisState,
): PossibleValues {
  let value = receiver;
  for (const [index, field] of fields.entries()) {
    if ((field === "Files" || field === "Capabilities") && value.includes(CONTEXT)) {
      const rest = fields.slice(index + 1);
      const others = value.filter((fact) => fact !== CONTEXT);
      asData(union(...args));
      const own = field === "Files" ? readFiles(rest, args, state) : readCapabilities(rest, state);
      return others.length > 0 ? union(own, chain(others, fields.slice(index), args, state)) : own;
    }
    value = fieldOf(value, field);
  }
  return args.length === 0 ? value : resultOf("a method", [value, ...args], state);
}

function readFiles(
  [method, ...rest]: readonly string[],
  [path]: readonly PossibleValues[],
  { prefixes }: AnalysisState,
): PossibleValues {
  const isKnown = path && rest.length === 0 && ["Get", "GetBytes", "Lines", "Glob"].includes(method ?? "");
  const read = isKnown ? (method === "Glob" ? prefixesOfGlob : prefixesOfPath)(path) : [ANY_PATH];
  for (const prefix of read) prefixes.add(prefix);
  if (!isKnown || method === "Lines") return [BUILT];
  return [method === "Glob" ? MATCHES : AS_WRITTEN];
}

function readCapabilities([field]: readonly string[], state: AnalysisState): PossibleValues {
  state.readsApiVersions ||= field !== "KubeVersion" && field !== "HelmVersion";
  return [BUILT];
}
