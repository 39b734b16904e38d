import type { Token } from "../../gotemplate/lexer.ts";
import type { Layout } from "../inputs.ts";
import { mayVary, VARYING_FUNCTION, volatilityOfText } from "./analysis/features.ts";
import { edited, type Template, templateFinder, withRewritten } from "./template-edits.ts";

// `keys` and `values` give a map's entries in any order, and `randInt` has few results. Two renders would often agree by
// chance, and equal commits would give different plans. So the templates are rewritten to take one result that Argo CD can
// get too, and another when we look for what varies. Lines keep their numbers.

/** `first`: sorted, and the least number. `reversed`: the opposite order. `greatest`: sorted, and the greatest number. */
export type RenderVariant = "first" | "reversed" | "greatest";

const VALUES_TEMPLATE = "wetdiff.values";
/** A template can return only text, so this one leaves its result in the dictionary that it is given. */
const VALUES_DEFINITION =
  `{{ define "${VALUES_TEMPLATE}" }}{{ $_ := set . "list" list }}{{ range keys .map | sortAlpha }}` +
  `{{ $_ := set $ "list" (append $.list (index $.map .)) }}{{ end }}{{ end }}`;

const templatesThatMayVary = templateFinder(VARYING_FUNCTION);

/** The layout with its templates rewritten. It is the very same layout if none calls such a function. */
export async function withDeterministicFunctions(layout: Layout, variant: RenderVariant): Promise<Layout> {
  const templates = await templatesThatMayVary(layout);
  return withRewritten(layout, templates, (template) => withFixedResults(template, variant));
}

/**
 * The layout with `fail` in place of each function whose result can vary. Most such calls stand in a branch that is not
 * taken, and a render that still succeeds has proved it. Undefined where `tpl` could make such a call out of text.
 */
export async function withFailingFunctions(layout: Layout): Promise<Layout | undefined> {
  const templates = await templatesThatMayVary(layout);
  const mayHideCall = ({ type, text }: Token): boolean =>
    (type === "text" || type === "string") && mayVary(volatilityOfText(text));
  if (templates.some(({ tokens }) => tokens.length === 0 || tokens.some(mayHideCall))) return undefined;
  return withRewritten(layout, templates, ({ text, tokens }) => {
    const calls = tokens.filter(
      (token, index) => token.type === "word" && VARYING_FUNCTION.test(token.text) && !isSorted(tokens, index),
    );
    return edited(text, new Map(calls.map((call) => [call, "fail"])));
  });
}

function withFixedResults({ text, tokens }: Template, variant: RenderVariant): string {
  const edits = new Map<Token, string>();
  let callsValues = false;
  tokens.forEach((token, index) => {
    const call = token.type === "word" && callFor(token.text, variant);
    const end = call && endOfCommand(tokens, index);
    if (!call || !end) return;
    callsValues ||= token.text === "values";
    edits.set(token, call.name).set(end, `${call.piped} ${end.text}`);
  });
  return edited(text, edits) + (callsValues ? VALUES_DEFINITION : "");
}

/** Whether this word starts `keys MAP | sortAlpha`, perhaps with `uniq` between, or stands in `sortAlpha (keys MAP)`. */
function isSorted(tokens: readonly Token[], index: number): boolean {
  const end = /^(?:keys|values)$/.test(tokens[index]?.text ?? "") && endOfCommand(tokens, index);
  if (!end) return false;
  const words = (start: number, count: number): string =>
    tokens
      .slice(start, start + count)
      .map(({ text }) => text)
      .join(" ");
  const isPiped = /^\| (?:uniq \| )?sortAlpha\b/.test(words(tokens.indexOf(end, index), 4));
  return isPiped || (end.text === ")" && words(index - 2, 2) === "sortAlpha (");
}

/** What to call in the function's place, with the same arguments, and what to pipe the result through. */
function callFor(name: string, variant: RenderVariant): { name: string; piped: string } | undefined {
  const order = variant === "reversed" ? " | reverse" : "";
  if (name === "keys") return { name, piped: ` | sortAlpha${order}` };
  if (name === "values") {
    const piped = ` | include "${VALUES_TEMPLATE}" | default $wetdiff.list${order}`;
    return { name: 'set ($wetdiff := dict) "map"', piped };
  }
  if (name !== "randInt") return undefined;
  return variant === "greatest" ? { name: "max", piped: " | add -1 | int" } : { name: "min", piped: " | int" };
}

/** The `|`, `)` or `}}` that ends the command which this word starts. Undefined if the word is only an argument. */
function endOfCommand(tokens: readonly Token[], start: number): Token | undefined {
  const opensPipeline = /^(?:\{\{|[(|=]|:=|if|with|range)$/.test(tokens[start - 1]?.text ?? "");
  if (!opensPipeline && !/^(?:template|block)$/.test(tokens[start - 2]?.text ?? "")) return undefined;
  let depth = 0;
  return tokens.slice(start).find(({ type, text }) => {
    if (type === "symbol" && text === "(") depth++;
    if (type === "symbol" && text === ")") depth--;
    return type === "close" || depth < 0 || (depth === 0 && text === "|");
  });
}
