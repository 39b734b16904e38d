import { type ActionParts, actionParts, actionsIn, pipelineTokens } from "../../../gotemplate/scanner.ts";
import { memoize } from "../../../support/memo.ts";
import { sharedCache } from "../../../support/shared-cache.ts";

// Reduces a template to the actions that matter to the analysis. No grammar is checked: Helm refuses what is malformed.

export interface ScannedTemplate {
  readonly body: readonly TemplateAction[];
  readonly definitions: readonly (readonly [name: string, body: readonly TemplateAction[]])[];
}

export interface TemplateAction extends Pick<ActionParts, "closes" | "keyword"> {
  /** Empty if the action only prints or tests a value, and so affects nothing later. */
  readonly tokens: readonly string[];
}

/** The fields that an action may read and still count as only printing. None of them gives access to files. */
export const PRINTABLE_FIELDS = ["Values", "Release", "Chart"];

const ONLY_PRINTS = new RegExp(
  String.raw`^(?:[\s()|]|\$?\.(?:${PRINTABLE_FIELDS.join("|")})\b[\w.]*(?![\w.])|"[^"\\]*"|(?!set|unset|m(?:ustM)?erge|tpl|include)\w+\b)*$`,
);

const actions = sharedCache<string, TemplateAction | undefined>();

/** Undefined if an action or a block is not closed. */
export function scanTemplate(text: string): ScannedTemplate | undefined {
  const body: TemplateAction[] = [];
  const definitions: [string, TemplateAction[]][] = [];
  /** For each open block, the body that its actions belong to. */
  const open = [body];
  for (const { code } of actionsIn(text)) {
    if (code === undefined) return undefined;
    const action = actionOf(code);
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
    const { closes, keyword, pipeline } = actionParts(source);
    const isUnused = (keyword === undefined || keyword === "if") && ONLY_PRINTS.test(pipeline);
    if (isUnused && !closes && !keyword) return undefined;
    return { closes, keyword, tokens: isUnused ? [] : pipelineTokens(pipeline) };
  });
}
