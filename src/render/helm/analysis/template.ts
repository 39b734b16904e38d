import { memoize } from "../../../support/memo.ts";
import { sharedCache } from "../../../support/shared-cache.ts";

// Splits a template into actions, and checks no grammar: Helm refuses what is malformed. Every chart of a fleet is read
// on every run, and gotemplate's parser takes several times as long.

export interface ScannedTemplate {
  readonly body: readonly TemplateAction[];
  readonly definitions: readonly (readonly [name: string, body: readonly TemplateAction[]])[];
}

export interface TemplateAction {
  readonly closes: "else" | "end" | undefined;
  readonly keyword: "if" | "with" | "range" | "define" | "block" | "template" | undefined;
  /** None if it is plain, and so makes nothing that is used later. */
  readonly tokens: readonly string[];
}

/** The fields of the context that a plain action may read. Nothing that can read a file may stand under these names. */
export const PRINTABLE_FIELDS = ["Values", "Release", "Chart"];

const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"|\x60[^\x60]*\x60|'[^'\\]*(?:\\[^][^'\\]*)*'`;
const UNQUOTED = String.raw`[^"'\x60}]*`;
/** A comment, an action, or an opening that is never closed. */
const ACTION = new RegExp(
  String.raw`\{\{(?:-\s)?(?:/\*[^]*?\*/(?:\s-)?\}\}|(?!/\*)(${UNQUOTED}(?:(?:${QUOTED})${UNQUOTED})*)\}\}|())`,
  "g",
);
const KEYWORDS = /^\s*(?:(else|end)\b\s*)?(?:(if|with|range|define|block|template)\b)?/;
const TOKEN = new RegExp(String.raw`${QUOTED}|:=|[(|=,]|\)?[^\s()|=,:"'\x60]+|\)`, "g");
const ONLY_PRINTS = new RegExp(
  String.raw`^(?:[\s()|]|\$?\.(?:${PRINTABLE_FIELDS.join("|")})\b[\w.]*(?![\w.])|"[^"\\]*"|(?!set|unset|m(?:ustM)?erge|tpl|include)\w+\b)*$`,
);

const actions = sharedCache<string, TemplateAction | undefined>();

/** Undefined unless it is a whole template, with every action and block closed. */
export function scanTemplate(text: string): ScannedTemplate | undefined {
  const body: TemplateAction[] = [];
  const definitions: [string, TemplateAction[]][] = [];
  /** For each open block, the body that its actions belong to. */
  const open = [body];
  for (const match of text.matchAll(ACTION)) {
    if (match[2] !== undefined) return undefined;
    const action = actionOf(match[1] ?? "");
    if (!action) continue;
    const { closes, keyword, tokens } = action;
    const current = closes === "end" ? open.pop() : open.at(-1);
    if (!current || (closes && open.length === (closes === "end" ? 0 : 1))) return undefined;
    if (keyword === "define" || keyword === "block") {
      const name = /^["`]([^\\\r]*)["`]$/.exec(tokens[0] ?? "")?.[1];
      if (name === undefined) return undefined;
      if (keyword === "block") current.push({ closes, keyword: "template", tokens });
      const own: TemplateAction[] = [];
      definitions.push([name, own]);
      open.push(own);
    } else if (closes !== "end" || current === open.at(-1)) {
      current.push(action);
      if (keyword && keyword !== "template" && !closes) open.push(current);
    }
  }
  return open.length === 1 ? { body, definitions } : undefined;
}

/** Whether the inside of `{{ }}` only prints values, and so can neither read a file nor affect another action. */
export function onlyPrints(source: string): boolean {
  return actionOf(source.replace(/^-\s/, "")) === undefined;
}

function actionOf(source: string): TemplateAction | undefined {
  return memoize(actions, source, () => {
    const [start = "", closes, keyword] = KEYWORDS.exec(source) ?? [];
    const rest = source.slice(start.length).replace(/\s-$/, "");
    const isUnused = (keyword === undefined || keyword === "if") && ONLY_PRINTS.test(rest);
    if (isUnused && !closes && !keyword) return undefined;
    return { closes, keyword, tokens: isUnused ? [] : (rest.match(TOKEN) ?? []) } as TemplateAction;
  });
}
