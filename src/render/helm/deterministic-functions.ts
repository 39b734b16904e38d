import type { Token } from "../../gotemplate/lexer.ts";
import { type Input, inputFrom, type Layout } from "../inputs.ts";

// `keys` and `values` give a map's entries in any order, and `randInt` has few results. Two renders would often agree by
// chance, and equal commits would give different plans. So the templates are rewritten to take one result that Argo CD can
// get too, and another when we look for what varies. Lines keep their numbers.

/** `first`: sorted, and the least number. `reversed`: the opposite order. `greatest`: sorted, and the greatest number. */
export type RenderVariant = "first" | "reversed" | "greatest";

const NAMES_FUNCTION = /(?<![\w.$])(?:keys|values|randInt)\b/;
const VALUES_TEMPLATE = "wetdiff.values";
/** A template can return only text, so this one leaves its result in the dictionary that it is given. */
const VALUES_DEFINITION =
  `{{ define "${VALUES_TEMPLATE}" }}{{ $_ := set . "list" list }}{{ range keys .map | sortAlpha }}` +
  `{{ $_ := set $ "list" (append $.list (index $.map .)) }}{{ end }}{{ end }}`;

/** The layout with its templates rewritten. It is the very same layout if none calls such a function. */
export async function withDeterministicFunctions(layout: Layout, variant: RenderVariant): Promise<Layout> {
  const rewritten = await Promise.all(
    [...layout].map(async ([path, file]): Promise<[string, Input][]> => {
      const text = isTemplate(path, layout) ? await rewrite(await file.read(), variant) : undefined;
      return text ? [[path, inputFrom(file.path, text)]] : [];
    }),
  );
  return rewritten.flat().length === 0 ? layout : new Map([...layout, ...rewritten.flat()]);
}

/** A kustomization's own files may stand in a folder of that name too. */
function isTemplate(path: string, layout: Layout): boolean {
  return [...path.matchAll(/(?<=^|\/)templates\//g)].some(({ index }) =>
    layout.has(`${path.slice(0, index)}Chart.yaml`),
  );
}

async function rewrite(bytes: Buffer, variant: RenderVariant): Promise<string | undefined> {
  const text = bytes.toString();
  if (!NAMES_FUNCTION.test(text) || !bytes.equals(Buffer.from(text))) return undefined;
  const tokens = await tokensOf(text);
  const edits = new Map<Token, string>();
  let callsValues = false;
  tokens.forEach((token, index) => {
    const call = token.type === "word" && callFor(token.text, variant);
    const end = call && endOfCommand(tokens, index);
    if (!call || !end) return;
    callsValues ||= token.text === "values";
    edits.set(token, call.name).set(end, `${call.piped} ${end.text}`);
  });
  if (edits.size === 0) return undefined;
  let result = text;
  for (const [{ start, text: old }, replacement] of [...edits].sort(([a], [b]) => b.start - a.start))
    result = result.slice(0, start) + replacement + result.slice(start + old.length);
  return callsValues ? result + VALUES_DEFINITION : result;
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

/** None for a template that does not parse, which Helm then reports in its own words. */
async function tokensOf(text: string): Promise<Token[]> {
  const { tokenize } = await import("../../gotemplate/lexer.ts");
  try {
    return tokenize(text);
  } catch {
    return [];
  }
}
