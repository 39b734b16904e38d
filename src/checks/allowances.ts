import { namesApplication } from "../argocd/application-glob.ts";
import { matchesGlob } from "../argocd/glob.ts";
import type { Finding } from "../model/finding.ts";
import { type Allowance, RULE_NAMES, type RuleName } from "../model/rules.ts";
import { UsageError } from "../support/errors.ts";

const ALLOWABLE: readonly RuleName[] = RULE_NAMES.filter((name) => name !== "config");

/** A line of its own, perhaps as a list item or in backticks. What follows the glob is the author's reason. */
const ALLOW_LINE = /^(?:[-*+][ \t]+)?`{0,3}wetdiff-allow:[ \t]*([\w-]+)(?:[ \t]+([^\s`]+))?(?=[\s`]|$)/i;
const HIDING_MARKUP = /<!--|-->|<\/?(?:details|blockquote)(?=[\s>])/gi;

/** Reads `--allow RULE[:APP-GLOB]`. */
export function parseAllowFlag(text: string): Allowance {
  const [name, ...rest] = text.split(":");
  const rule = ALLOWABLE.find((candidate) => candidate === name);
  if (!rule)
    throw new UsageError(`Cannot allow "${text}". Give RULE or RULE:APP-GLOB, with one of: ${ALLOWABLE.join(", ")}.`);
  if (rest.length === 1 && !rest[0])
    throw new UsageError(`Cannot allow "${text}". Give a glob after the colon, or leave the colon out.`);
  return { rule, glob: rest.join(":") || "*" };
}

/** The `wetdiff-allow:` lines of a pull request's description, but for those where bots paste other people's text. */
export function allowancesIn(description: string): Allowance[] {
  const allowances: Allowance[] = [];
  let quoted = false;
  for (const line of withoutHiddenText(description).split(/\r\n?|\n/)) {
    const text = line.trim();
    // In Markdown a quote runs on to the next blank line.
    quoted = /^(?:[-*+] +)?>/.test(text) || (quoted && text !== "");
    const [, name, glob = "*"] = (quoted ? null : ALLOW_LINE.exec(text)) ?? [];
    const rule = ALLOWABLE.find((candidate) => candidate === name);
    if (rule) allowances.push({ rule, glob });
  }
  return allowances;
}

/** A finding that belongs to no Application is named by its file. */
export function allowsFinding({ rule, glob }: Allowance, finding: Finding): boolean {
  if (rule !== finding.rule) return false;
  return finding.application === undefined ? matchesGlob(glob, finding.file) : namesApplication(glob, finding);
}

/** The line that accepts this finding and as little else as can be. `qualified`: there are several instances. */
export function allowLineFor(finding: Finding, { qualified }: { qualified: boolean }): string {
  const { rule, instance, application, file } = finding;
  const name = application === undefined ? file : qualified ? `${instance}/${application}` : application;
  return `wetdiff-allow: ${rule} ${name.replace(/[^\p{L}\p{N}_./-]/gu, "?") || "*"}`;
}

/** Leaves a mark for each comment, `<details>` and `<blockquote>`. One that is never closed hides all that follows. */
function withoutHiddenText(markdown: string): string {
  let [visible, from, depth, inComment] = ["", 0, 0, false];
  for (const { 0: token, index } of markdown.matchAll(HIDING_MARKUP)) {
    const wasVisible = depth === 0 && !inComment;
    if (inComment) inComment = token !== "-->";
    else if (token === "<!--") inComment = true;
    else if (token !== "-->") depth = Math.max(0, depth + (token.startsWith("</") ? -1 : 1));
    if (wasVisible) visible += `${markdown.slice(from, index)}…`;
    from = index + token.length;
  }
  return depth === 0 && !inComment ? visible + markdown.slice(from) : visible;
}
