// Which of a chart's files a template can read through `.Files`. Whatever is not understood here can read them all.

/** The prefix of every path. */
export const EVERYTHING = "";

const USE = /\.Files\b(?:\.(Get|GetBytes|Lines|Glob)\s+)?|["`]Files\\?["`]/g;
const LITERAL = /^(?:"([^"\\]*)"|`([^`]*)`)/;
const PRINTED = /^(printf?)\s+"([^"\\]*)"/;
const VARIABLE = /^\$\w+(?![\w.])/;
const LONGEST_EXPRESSION = 1000;

const SERIALISER = String.raw`(?:(?:mustT|t)o(?:Yaml|YamlPretty|Json|PrettyJson|RawJson|Toml|String))`;
const serialising = (context: string): RegExp =>
  new RegExp(String.raw`\b${SERIALISER}\s+${context}(?![\w.])|(?:^|[\s({])${context}\s*\|\s*${SERIALISER}`);
const [SERIALISES_ROOT, SERIALISES_DOT] = [serialising(String.raw`\$`), serialising(String.raw`\.`)];

/** The prefixes of the paths that some template text can read. */
export function reachOf(text: string): string[] {
  if (printsContext(text)) return [EVERYTHING];
  if (!text.includes("Files")) return [];
  return [...text.matchAll(USE)].flatMap(({ 0: use, 1: method, index }) => {
    if (!method) return [EVERYTHING];
    const argument = text.slice(index + use.length, index + use.length + LONGEST_EXPRESSION);
    const variable = VARIABLE.exec(argument)?.[0];
    const prefixes = variable ? prefixesOfVariable(variable, text) : [prefixOf(argument)];
    return method === "Glob" ? prefixes.map((prefix) => prefix.replace(/[*?[{\\][^]*/, "")) : prefixes;
  });
}

/** The top-level context holds the files too. Outside `with`, `range` and `define`, the dot is that context. */
function printsContext(text: string): boolean {
  if (SERIALISES_ROOT.test(text)) return true;
  if (!SERIALISES_DOT.test(text)) return false;
  const blocks: boolean[] = [];
  let moved = 0;
  for (const [, action = ""] of text.matchAll(/\{\{-?\s*([^{}]*)/g)) {
    if (moved === 0 && SERIALISES_DOT.test(action)) return true;
    const keyword = /^(?:if|with|range|define|block|end|else\s+with)\b/.exec(action)?.[0];
    if (keyword === undefined) continue;
    if ((keyword === "end" || keyword.startsWith("else")) && blocks.pop()) moved--;
    if (keyword !== "end") blocks.push(keyword !== "if");
    if (keyword !== "end" && keyword !== "if") moved++;
  }
  return false;
}

/** A variable does not outlive its file, so its assignments are all here. */
function prefixesOfVariable(variable: string, text: string): string[] {
  const assignments = [...text.matchAll(new RegExp(String.raw`[$]${variable.slice(1)}\s*(,\s*\$\w+\s*)?:?=\s*`, "g"))];
  if (assignments.length === 0) return [EVERYTHING];
  return assignments.flatMap(({ 0: start, 1: second, index }) => {
    const rest = text.slice(index + start.length, index + start.length + LONGEST_EXPRESSION);
    // The keys of a Glob, which is counted in its own right.
    if (second) return /^\(?\s*\$?\w*\.Files\.Glob\b[^|}]*\}\}/.test(rest) ? [] : [EVERYTHING];
    const end = rest.indexOf("}}");
    return [end === -1 ? EVERYTHING : prefixOf(`(${rest.slice(0, end)})`)];
  });
}

/** What the operand at the start of the text certainly begins with. */
function prefixOf(operand: string): string {
  const literal = LITERAL.exec(operand);
  if (literal) return literal[1] ?? literal[2] ?? EVERYTHING;
  const inner = unpipedInside(operand)?.trim();
  if (inner === undefined) return EVERYTHING;
  const [, printer, format = ""] = PRINTED.exec(inner) ?? [];
  if (!printer) return prefixOf(inner);
  return printer === "printf" ? format.replace(/%[^]*/, "") : format;
}

/** What stands in the parentheses at the start of the text, unless it is a pipeline, which could make anything of it. */
function unpipedInside(text: string): string | undefined {
  if (!text.startsWith("(")) return undefined;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|`[^`]*`|[()|]/g)) {
    if (token === "|" && depth === 1) return undefined;
    if (token === "(") depth++;
    if (token === ")" && --depth === 0) return text.slice(1, index);
  }
  return undefined;
}
