// Follows Helm values through the actions of templates: through `with`, `range`, variables and `include`.

import { type ActionParts, actionParts, actionsIn, pipelineTokens } from "../../../gotemplate/scanner.ts";
import { ANY_KEY } from "../../../model/helm-values.ts";
import { memoize } from "../../../support/memo.ts";
import { type Holder, newHolder, type ValueFlow } from "./value-flow.ts";
import { type CallSite, NO_VALUE, traceCall, type Traced } from "./value-functions.ts";

/** A file, or a template that a file defines. */
export interface TracedTemplate {
  readonly name: string;
  readonly actions: Action[];
  /** All that any caller passes it. */
  readonly dot: Set<Holder>;
}

interface Action extends Pick<ActionParts, "closes" | "keyword"> {
  readonly tokens: readonly string[];
  /** What the variable that it declares may hold. */
  declared?: Set<Holder>;
  /** What its calls make, by the position of the function's name. */
  made?: Map<number, Holder>;
}

/** The inside of a template, or of an `if`, `with` or `range`. */
interface Block {
  dot: readonly Holder[];
  readonly variables: Map<string, Set<Holder>>;
}

type Calls = Omit<CallSite, "made">;

/** The file itself, then the templates that it defines. */
export function templatesIn(name: string, text: string): [TracedTemplate, ...TracedTemplate[]] {
  const file: TracedTemplate = { name, actions: [], dot: new Set() };
  const defined: TracedTemplate[] = [];
  /** For each open block, the template that its actions belong to. */
  const open: TracedTemplate[] = [];
  for (const { code = "" } of actionsIn(text)) {
    const { closes, keyword, pipeline } = actionParts(code);
    const tokens = pipelineTokens(pipeline);
    const current = (closes === "end" ? open.pop() : open.at(-1)) ?? file;
    if (keyword === "define" || keyword === "block") {
      if (keyword === "block") current.actions.push({ closes, keyword: "template", tokens });
      const template: TracedTemplate = { name: tokens[0]?.slice(1, -1) ?? "", actions: [], dot: new Set() };
      defined.push(template);
      open.push(template);
      continue;
    }
    current.actions.push({ closes, keyword, tokens });
    if (keyword && keyword !== "template" && !closes) open.push(current);
  }
  return [file, ...defined];
}

export function traceTemplate({ actions, dot }: TracedTemplate, calls: Calls): void {
  const top: Block = { dot: [...dot], variables: new Map([["$", dot]]) };
  const blocks: Block[] = [];
  for (const action of actions) {
    const { closes, keyword, tokens } = action;
    if (closes === "end") blocks.pop();
    const opens = keyword !== undefined && keyword !== "template" && !closes;
    if (opens) blocks.push({ dot: (blocks.at(-1) ?? top).dot, variables: new Map() });
    const block = blocks.at(-1) ?? top;
    if (closes === "else") block.dot = (blocks.at(-2) ?? top).dot;
    if (tokens.length === 0) continue;

    const variable = (name: string): Set<Holder> | undefined =>
      (blocks.findLast(({ variables }) => variables.has(name)) ?? top).variables.get(name);
    const operator = tokens.findIndex((token) => token === ":=" || token === "=");
    const { holders } = tracePipeline(action, operator + 1, { calls, dot: block.dot, variable });
    const result = keyword === "range" ? calls.flow.field(holders, ANY_KEY) : holders;
    if (keyword === "with" || keyword === "range") block.dot = result;
    const name = tokens[operator - 1];
    if (name === undefined) {
      if (!keyword) calls.flow.readWhole(result);
      continue;
    }
    if (tokens[operator] === ":=") block.variables.set(name, (action.declared ??= new Set()));
    const assigned = variable(name);
    if (assigned) calls.flow.add(assigned, result);
  }
}

interface PipelineScope {
  readonly calls: Calls;
  readonly dot: readonly Holder[];
  readonly variable: (name: string) => Set<Holder> | undefined;
}

function tracePipeline(action: Action, start: number, { calls, dot, variable }: PipelineScope): Traced {
  const [called = "", ...argument] = action.tokens;
  const tokens = action.keyword === "template" ? ["include", called, "(", ...argument, ")"] : action.tokens;
  let next = start;

  function pipeline(): Traced {
    let result = command([]);
    while (tokens[next] === "|") {
      next++;
      result = command([result]);
    }
    return result;
  }

  function command(piped: readonly Traced[]): Traced {
    const position = next;
    const name = /^[a-z]\w*$/i.test(tokens[next] ?? "") ? tokens[next++] : undefined;
    const args: Traced[] = [];
    while (next < tokens.length && !/^[|)]/.test(tokens[next] ?? "")) args.push(operand());
    if (name === undefined) {
      // The rest are the arguments of a method, such as `.Files.Get`.
      calls.flow.readWhole([...args.slice(1), ...piped].flatMap(({ holders }) => holders));
      return args[0] ?? NO_VALUE;
    }
    const made = (): Holder => memoize((action.made ??= new Map<number, Holder>()), position, newHolder);
    return traceCall(name, [...args, ...piped], { flow: calls.flow, include: calls.include, tpl: calls.tpl, made });
  }

  function operand(): Traced {
    const token = tokens[next++] ?? "";
    if (token === "(") {
      const inner = pipeline();
      const [, ...fields] = (tokens[next++] ?? "").split(".");
      return fields.length > 0 ? fieldsOf(inner.holders, fields, calls.flow) : inner;
    }
    if (/^["`]/.test(token)) return { holders: [], literal: token.slice(1, -1) };
    if (/^\d+$/.test(token)) return { holders: [], literal: token };
    const [head = "", ...fields] = token.split(".");
    return fieldsOf(head === "" ? dot : [...(variable(head) ?? [])], fields.filter(Boolean), calls.flow);
  }

  return pipeline();
}

function fieldsOf(holders: readonly Holder[], fields: readonly string[], flow: ValueFlow): Traced {
  // `.Values.AsMap` is the values themselves.
  return { holders: fields.reduce((each, field) => (field === "AsMap" ? each : flow.field(each, field)), holders) };
}
