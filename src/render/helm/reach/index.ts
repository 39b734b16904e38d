import { groupBy, memoize } from "../../../support/memo.ts";
import type { Action, Outline } from "./outline.ts";
import { follow, isAssignment, type Scope, type Trace } from "./pipeline.ts";
import { asData, asDot, CONTEXT, GIVEN, holds, isBuilt, type Shape, Untraceable } from "./shape.ts";
import { endsOf, EVERYTHING, literalOf } from "./texts.ts";

// A template can get at the chart's files and the cluster's API versions only through the top-level context. So the
// context is followed through variables, dicts, named templates and `tpl`. If it goes anywhere else, it may all be read.

/** What a chart's templates can get at. Each errs towards yes. */
export interface Reach {
  /** What the paths that they can read through `.Files` begin with. */
  readonly prefixes: readonly string[];
  readonly readsApiVersions: boolean;
  /** They call `tpl`, so values and files can be templates too. */
  readonly evaluatesText: boolean;
  /** A top-level value may be another than the chart was given. */
  readonly changesValues: boolean;
}

export const UNBOUNDED: Reach = {
  prefixes: [EVERYTHING],
  readsApiVersions: true,
  evaluatesText: true,
  changesValues: true,
};

/** Actions followed for one chart, past which it is taken to read everything. */
const MOST_STEPS = 200_000;
/** A file's template is named by its path, and the text that `tpl` runs is named "gotpl". */
const UNDEFINED_NAME = /templates\/|gotpl/;

type Body = readonly Action[];

/** `texts` are what `tpl` may be handed. An outline is undefined where its text is no whole template. */
export function reachOf(templates: readonly (Outline | undefined)[], texts: readonly (Outline | undefined)[]): Reach {
  if (!templates.every((outline) => outline !== undefined) || !texts.every(isSelfContained)) return UNBOUNDED;
  try {
    return traced(templates, texts);
  } catch (error) {
    if (error instanceof Untraceable || error instanceof RangeError) return UNBOUNDED;
    throw error;
  }
}

/** `toYaml` makes one text of many values, each of which must then mean what it does alone. */
function isSelfContained(text: Outline | undefined): text is Outline {
  const assignsRoot = (token: string, at: number, tokens: readonly string[]): boolean =>
    token === "$" && [",", ":=", "="].includes(tokens[at + 1] ?? "");
  return text?.definitions.length === 0 && !text.body.some(({ tokens }) => tokens.some(assignsRoot));
}

function traced(templates: readonly Outline[], texts: readonly Outline[]): Reach {
  const definitions = groupBy(
    templates.flatMap((outline) => outline.definitions),
    ([name]) => name,
  );
  const pending: [Body, Shape][] = [];
  const seen = new Map<Body, Set<string>>();
  const run = (body: Body, dot: Shape): void => {
    const dots = memoize(seen, body, () => new Set<string>());
    if (dots.size < dots.add(dot.join(" ")).size) pending.push([body, dot]);
  };
  let [evaluatesText, givesContext] = [false, false];
  const trace: Trace = {
    prefixes: new Set(),
    readsApiVersions: false,
    changesValues: false,
    plantsText: false,
    widenings: 0,
    include(names, dot) {
      for (const { start, end, isWhole } of names.map(endsOf)) {
        const fitting = isWhole
          ? [start]
          : [...definitions.keys()].filter((name) => name.startsWith(start) && name.endsWith(end));
        for (const name of fitting) for (const [, body] of definitions.get(name) ?? []) run(body, dot);
        if (!isWhole || UNDEFINED_NAME.test(start)) for (const { body } of [...templates, ...texts]) run(body, dot);
      }
    },
    tpl(text, dot) {
      evaluatesText = true;
      givesContext ||= holds(dot, CONTEXT);
      // Built text may do anything with what it is given.
      trace.plantsText ||= isBuilt(asData(text));
      for (const { body } of texts) run(body, dot);
    },
  };

  for (const { body } of templates) run(body, [CONTEXT]);
  let steps = 0;
  for (const [body, dot] of pending) {
    const variables = new Map([["$", dot]]);
    // In a loop, an action sees what a later one assigned.
    for (let before = -1; before < trace.widenings;) {
      before = trace.widenings;
      if ((steps += body.length + 1) > MOST_STEPS) return UNBOUNDED;
      followBody(body, { trace, variables, dot });
    }
  }
  if (givesContext && trace.plantsText) return UNBOUNDED;
  const { readsApiVersions, changesValues } = trace;
  return { prefixes: [...trace.prefixes].sort(), readsApiVersions, evaluatesText, changesValues };
}

function followBody(body: Body, scope: Scope): void {
  /** The dot outside each open block. */
  const outer: Shape[] = [];
  for (const { closes, keyword, tokens } of body) {
    if (closes) scope.dot = (closes === "end" ? outer.pop() : outer.at(-1)) ?? scope.dot;
    else if (keyword && keyword !== "template") outer.push(scope.dot);
    if (tokens.length === 0) continue;
    if (keyword === "template") {
      const [name = "", ...argument] = tokens;
      scope.trace.include(literalOf(name), argument.length > 0 ? asDot(follow(argument, scope, keyword)) : [GIVEN]);
      continue;
    }
    const value = follow(tokens, scope, keyword);
    if (keyword === "with" || keyword === "range") scope.dot = asDot(value);
    else if (!keyword && !isAssignment(tokens)) asData(value);
  }
}
