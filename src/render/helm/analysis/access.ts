import { groupBy, memoize } from "../../../support/memo.ts";
import { type AnalysisScope, type AnalysisState, followPipeline, isAssignment } from "./pipeline.ts";
import {
  AS_WRITTEN,
  asData,
  asDot,
  CONTEXT,
  holds,
  isBuilt,
  type PossibleValues,
  Untraceable,
} from "./possible-values.ts";
import type { ScannedTemplate, TemplateAction } from "./template.ts";
import { ANY_PATH, endsOf, literalOf } from "./texts.ts";

// A template can get at the chart's files and the cluster's API versions only through the top-level context. So the
// context is followed through variables, dicts, named templates and `tpl`. If it goes anywhere else, it may all be read.

/** What a chart's templates may read. When in doubt, the analysis says that they do. */
export interface ChartAccess {
  /** Any file that they read through `.Files` has a path that starts with one of these. */
  readonly prefixes: readonly string[];
  readonly readsApiVersions: boolean;
  /** They call `tpl`, so values and files can be templates too. */
  readonly evaluatesText: boolean;
  /** They may change a top-level key of `.Values`, as with `set` or `merge`. */
  readonly changesValues: boolean;
  /** Why the analysis gave up, if it did: it lost track of the context, or `tpl` runs text that a template computed. */
  readonly gaveUpOn?: "context" | "computed text";
}

export const FULL_ACCESS: ChartAccess = {
  prefixes: [ANY_PATH],
  readsApiVersions: true,
  evaluatesText: true,
  changesValues: true,
  gaveUpOn: "context",
};

/** After this many actions the analysis gives up, and assumes that the chart reads everything. */
const MAX_STEPS = 200_000;
/** Names that `include` finds without a `define`: a file's path, and "gotpl" for the text that `tpl` runs. */
const UNDEFINED_NAME = /templates\/|gotpl/;

type Body = readonly TemplateAction[];

/** `texts` are the values and files that `tpl` may run. An entry is undefined if its text is malformed. */
export function accessOf(
  templates: readonly (ScannedTemplate | undefined)[],
  texts: readonly (ScannedTemplate | undefined)[],
): ChartAccess {
  if (!templates.every((template) => template !== undefined) || !texts.every(isSelfContained)) return FULL_ACCESS;
  try {
    return followContext(templates, texts);
  } catch (error) {
    if (error instanceof Untraceable || error instanceof RangeError) return FULL_ACCESS;
    throw error;
  }
}

/**
 * Whether it defines no template and does not assign `$`. `toYaml` joins values, so one could otherwise affect
 * another.
 */
function isSelfContained(text: ScannedTemplate | undefined): text is ScannedTemplate {
  const assignsRoot = (token: string, at: number, tokens: readonly string[]): boolean =>
    token === "$" && [",", ":=", "="].includes(tokens[at + 1] ?? "");
  return text?.definitions.length === 0 && !text.body.some(({ tokens }) => tokens.some(assignsRoot));
}

function followContext(templates: readonly ScannedTemplate[], texts: readonly ScannedTemplate[]): ChartAccess {
  const definitions = groupBy(
    templates.flatMap((template) => template.definitions),
    ([name]) => name,
  );
  const pending: [Body, PossibleValues][] = [];
  const seen = new Map<Body, Set<string>>();
  const run = (body: Body, dot: PossibleValues): void => {
    const dots = memoize(seen, body, () => new Set<string>());
    if (dots.size < dots.add(dot.join(" ")).size) pending.push([body, dot]);
  };
  let [evaluatesText, givesContext] = [false, false];
  const state: AnalysisState = {
    prefixes: new Set(),
    readsApiVersions: false,
    changesValues: false,
    storesBuiltText: false,
    variableUpdates: 0,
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
      // Text that a template computed is unknown, so `tpl` could do anything with it.
      state.storesBuiltText ||= isBuilt(asData(text));
      for (const { body } of texts) run(body, dot);
    },
  };

  for (const { body } of templates) run(body, [CONTEXT]);
  let steps = 0;
  for (const [body, dot] of pending) {
    const variables = new Map([["$", dot]]);
    // In a loop, an action sees what a later one assigned.
    for (let before = -1; before < state.variableUpdates;) {
      before = state.variableUpdates;
      if ((steps += body.length + 1) > MAX_STEPS) return FULL_ACCESS;
      followBody(body, { state, variables, dot });
    }
  }
  if (givesContext && state.storesBuiltText) return { ...FULL_ACCESS, gaveUpOn: "computed text" };
  const { readsApiVersions, changesValues } = state;
  return { prefixes: [...state.prefixes].sort(), readsApiVersions, evaluatesText, changesValues };
}

function followBody(body: Body, scope: AnalysisScope): void {
  /** The dot outside each open block. */
  const outer: PossibleValues[] = [];
  for (const { closes, keyword, tokens } of body) {
    if (closes) scope.dot = (closes === "end" ? outer.pop() : outer.at(-1)) ?? scope.dot;
    else if (keyword && keyword !== "template") outer.push(scope.dot);
    if (tokens.length === 0) continue;
    if (keyword === "template") {
      const [name = "", ...argument] = tokens;
      scope.state.include(
        literalOf(name),
        argument.length > 0 ? asDot(followPipeline(argument, scope, keyword)) : [AS_WRITTEN],
      );
      continue;
    }
    const value = followPipeline(tokens, scope, keyword);
    if (keyword === "with" || keyword === "range") scope.dot = asDot(value);
    else if (!keyword && !isAssignment(tokens)) asData(value);
  }
}
