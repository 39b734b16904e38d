import type { Finding } from "../model/finding.ts";
import { groupBy } from "../model/memo.ts";
import { docsUrl } from "../model/project.ts";
import { type RuleName, SEVERITIES } from "../model/rules.ts";

/** One fault, however many Applications render it. */
export interface MergedFinding {
  /** The first of them. They differ only in their Application, and perhaps in their place. */
  readonly finding: Finding;
  readonly all: readonly Finding[];
  readonly applications: readonly string[];
  readonly allowLines: readonly string[];
}

/** The worst first: what blocks, then what is new by severity, then what was accepted or was there before. */
export function mergeFindings(findings: readonly Finding[], { acrossFiles = false } = {}): MergedFinding[] {
  const groups = groupBy(findings, (f) =>
    JSON.stringify([
      f.rule,
      f.severity,
      f.message,
      acrossFiles || [f.file, f.line],
      f.new,
      f.blocking,
      f.allowed !== undefined,
      f.promotion,
    ]),
  );
  return [...groups.values()]
    .map((all) => ({
      finding: all[0] as Finding,
      all,
      applications: [...new Set(all.flatMap(({ application }) => application ?? []))],
      allowLines: [...new Set(all.flatMap(({ allowLine }) => allowLine ?? []))],
    }))
    .sort((a, b) => rankOf(a.finding) - rankOf(b.finding));
}

export function ruleUrl(rule: RuleName): string {
  return docsUrl(`rules.md#${rule}`);
}

function rankOf(finding: Finding): number {
  const isDeletion = finding.rule === "application-deleted" || finding.rule === "destructive-prune";
  const standing = [finding.blocking, finding.new && finding.allowed === undefined, finding.new, true].indexOf(true);
  return standing * 100 + SEVERITIES.indexOf(finding.severity) * 10 + (isDeletion ? 0 : 1);
}
