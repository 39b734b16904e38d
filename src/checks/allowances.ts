import { namesApplication } from "../argocd/application-glob.ts";
import { matchesGlob } from "../argocd/glob.ts";
import type { Finding } from "../model/finding.ts";
import { type Allowance, RULE_NAMES, type RuleName } from "../model/rules.ts";
import { UsageError } from "../support/errors.ts";
import { groupBy } from "../support/memo.ts";

const ALLOWABLE: readonly RuleName[] = RULE_NAMES.filter((name) => name !== "config");

/** Up to so many of a set's Applications are named one by one, which accepts less than naming the set. */
const NAMES_BEFORE_SET = 8;
const NAMES_PER_LINE = 12;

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
  const { instance, application, set, deletedWith = [] } = finding;
  if (application === undefined) return matchesGlob(glob, finding.file);
  // A set has to be named in full, so that a glob which was written for Applications does not come to accept more.
  if (set !== undefined && (glob === set || glob === `${instance}/${set}`)) return true;
  return [application, ...deletedWith].some((name) => namesApplication(glob, { instance, application: name }));
}

/** The line that accepts this finding and as little else as can be. `qualified`: there are several instances. */
export function allowLineFor(finding: Finding, { qualified }: { qualified: boolean }): string {
  const { rule, instance, file } = finding;
  const application = finding.deletedWith?.at(-1) ?? finding.application;
  const name = application === undefined ? file : qualified ? `${instance}/${application}` : application;
  return `wetdiff-allow: ${rule} ${name.replace(/[^\p{L}\p{N}_./-]/gu, "?") || "*"}`;
}

/** The fewest lines that accept these findings of one rule: their names in braces, or the set that generates many. */
export function joinedAllowLines(findings: readonly Finding[]): string[] {
  const globOf = ({ allowLine = "" }: Finding): string => allowLine.slice(allowLine.lastIndexOf(" ") + 1);
  const bySet = groupBy(
    findings.filter(({ allowLine }) => allowLine !== undefined),
    ({ instance, set, deletedWith }) => (set === undefined || deletedWith ? undefined : `${instance}/${set}`),
  );
  const globs = [...bySet].flatMap(([set, own]) => {
    const names = [...new Set(own.map(globOf))];
    if (set === undefined || names.length <= NAMES_BEFORE_SET || /[^\w./-]/.test(set)) return names;
    return [names[0]?.includes("/") ? set : (own[0]?.set ?? "")];
  });
  const sets = globs.filter((glob) => !findings.some((finding) => globOf(finding) === glob));
  const names = [...new Set(globs)].filter((glob) => !sets.includes(glob)).sort();
  // A slash anywhere in a glob makes all of it match `instance/name`.
  const lists = [...groupBy(names, (name) => name.includes("/")).values()].flatMap((own) =>
    [...groupBy(own.entries(), ([index]) => Math.floor(index / NAMES_PER_LINE)).values()].map((entries) =>
      inBraces(entries.map(([, name]) => name)),
    ),
  );
  return [...sets, ...lists].map((glob) => `wetdiff-allow: ${findings[0]?.rule} ${glob}`);
}

/** Such as `web-{dev,prod}`. */
export function inBraces(names: readonly string[]): string {
  const [first = "", ...others] = names;
  if (others.length === 0) return first;
  const prefixes = [...first.matchAll(/[-/]/g)].map(({ index }) => first.slice(0, index + 1));
  const prefix = prefixes.findLast((each) => names.every((name) => name.startsWith(each) && name !== each)) ?? "";
  return `${prefix}{${names.map((name) => name.slice(prefix.length)).join(",")}}`;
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
