// Finds a Go template's actions without checking their grammar, for code that reads templates and does not run them.
// Unlike lexer.ts it never fails, and it is fast enough to read every chart of a fleet on every run.
// Mirrors Go 1.26: src/text/template/parse/lex.go.

export interface ActionText {
  /** What follows `{{` or `{{- `, up to `}}`. Undefined for a `{{` that is never closed. */
  readonly code: string | undefined;
  /** Of the `{{`. */
  readonly offset: number;
}

/** An action's code, split into its keywords and the rest. `else if` has both keywords. */
export interface ActionParts {
  readonly closes: "else" | "end" | undefined;
  readonly keyword: "if" | "with" | "range" | "define" | "block" | "template" | undefined;
  readonly pipeline: string;
}

const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"|\x60[^\x60]*\x60|'[^'\\]*(?:\\[^][^'\\]*)*'`;
const UNQUOTED = String.raw`[^"'\x60}]*`;
/** A comment, an action (group 1), or an opening that is never closed (group 2). */
const ACTION = new RegExp(
  String.raw`\{\{(?:-\s)?(?:/\*[^]*?\*/(?:\s-)?\}\}|(?!/\*)(${UNQUOTED}(?:(?:${QUOTED})${UNQUOTED})*)\}\}|())`,
  "g",
);
const KEYWORDS = /^\s*(?:(else|end)\b\s*)?(?:(if|with|range|define|block|template)\b)?/;
const TOKEN = new RegExp(String.raw`${QUOTED}|:=|[(|=,]|\)?[^\s()|=,:"'\x60]+|\)`, "g");

/** The actions in order. Comments are left out. */
export function* actionsIn(text: string): Generator<ActionText> {
  for (const { 1: code, 2: unclosed, index } of text.matchAll(ACTION))
    if (code !== undefined || unclosed !== undefined) yield { code, offset: index };
}

export function actionParts(code: string): ActionParts {
  const [start = "", closes, keyword] = KEYWORDS.exec(code) ?? [];
  return { closes, keyword, pipeline: code.slice(start.length).replace(/\s-$/, "") } as ActionParts;
}

/** A chain of fields is one token, with the variable or `)` before it: `$.Values.image`, `).name`. */
export function pipelineTokens(pipeline: string): string[] {
  return pipeline.match(TOKEN) ?? [];
}
