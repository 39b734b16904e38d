// Which of a chart's files a template can read through `.Files`. Whatever is not understood here can read them all.

/** The prefix of every path. */
export const EVERYTHING = "";

/** A prefix may name one top-level value between NULs: what precedes it, its key, and what follows. */
export const VALUE_IN_PREFIX = /^([^\0]*)\0(\w+)\0(.*)$/s;

const USE = /\.Files\b(?:\.(Get|GetBytes|Lines|Glob)\s+)?|["`]Files\\?["`]/g;
const LITERAL = /^(?:"([^"\\]*)"|`([^`]*)`)/;
const PRINTED = /^(printf?)\s+"([^"\\]*)"/;
const FIRST_ARGUMENT = /^printf\s+"[^"\\]*"\s+\$\.Values\.(\w+)(?=\s|$)/;
const VARIABLE = /^\$\w+(?![\w.])/;
const LONGEST_EXPRESSION = 1000;
/** Each use costs a pass over the text. */
const MOST_USES = 100;

/** The prefixes of the paths that some template text can read. */
export function reachOf(text: string): string[] {
  const uses = text.includes("Files") ? [...text.matchAll(USE)] : [];
  if (uses.length > MOST_USES) return [EVERYTHING];
  return uses.flatMap(({ 0: use, 1: method, index }) => {
    if (!method) return [EVERYTHING];
    const argument = text.slice(index + use.length, index + use.length + LONGEST_EXPRESSION);
    const variable = VARIABLE.exec(argument)?.[0];
    const prefixes = variable ? prefixesOfVariable(variable, text) : [prefixOf(argument)];
    return method === "Glob" ? prefixes.map(prefixOfGlob) : prefixes;
  });
}

/** Helm takes a pattern that does not compile for `**`, and it is character classes that go wrong. */
function prefixOfGlob(pattern: string): string {
  return pattern.includes("[") ? EVERYTHING : pattern.replace(/[*?{\\][^]*/, "");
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
  if (printer === "print") return format;
  const [, start = "", rest] = /^([^%]*)(?:%[sv]([^%]*))?/.exec(format) ?? [];
  const key = FIRST_ARGUMENT.exec(inner)?.[1];
  return key === undefined || rest === undefined ? start : `${start}\0${key}\0${rest}`;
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
