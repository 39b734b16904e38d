import type { Finding } from "../model/finding.ts";
import { type RuleName, SEVERITIES } from "../model/rules.ts";
import { groupBy } from "../support/memo.ts";
import { docsUrl } from "../support/project.ts";

/** Findings that report the same fault, usually in several Applications. */
export interface MergedFinding {
  /** The first of them. */
  readonly finding: Finding;
  readonly all: readonly Finding[];
  readonly applications: readonly string[];
  readonly allowLines: readonly string[];
}

/** Up to this many similar messages are shown one by one. More are merged. */
const FEW_ALIKE = 3;

/** Joins the findings that differ only in their Application. The worst first. */
export function mergeFindings(findings: readonly Finding[]): MergedFinding[] {
  return ranked([...groupBy(findings, (f) => JSON.stringify([statusOf(f), f.message, f.file, f.line])).values()]);
}

/** Merges findings with equal messages, and those about one line whose messages differ only in names. */
export function distinctFaults(findings: readonly Finding[]): MergedFinding[] {
  const byMessage = [...groupBy(findings, (f) => JSON.stringify([statusOf(f), f.message])).values()];
  const alike = groupBy(byMessage, ([f]) => f && JSON.stringify([statusOf(f), f.file, f.line, wordingOf(f.message)]));
  return ranked(
    [...alike.values()].flatMap((groups) => {
      const all = groups.flat();
      const isOncePerApplication = new Set(all.map((f) => `${f.instance}/${f.application}`)).size === all.length;
      return groups.length > FEW_ALIKE && isOncePerApplication ? [all] : groups;
    }),
  );
}

export function ruleUrl(rule: RuleName): string {
  return docsUrl(`rules.md#${rule}`);
}

function statusOf(finding: Finding): unknown[] {
  const { rule, severity, blocking, allowed, promotion } = finding;
  return [rule, severity, finding.new, blocking, allowed !== undefined, promotion];
}

/** A message without its names. Any word with a digit or a sign in it is taken for a name. */
function wordingOf(message: string): string[] {
  return message.split(/\s+/).filter((word) => /^[a-z]+[.,:;]?$/i.test(word));
}

/** What blocks, then what is new by severity, then what was accepted or was there before. */
function ranked(groups: readonly Finding[][]): MergedFinding[] {
  return groups
    .map((all) => ({
      finding: all[0] as Finding,
      all,
      applications: [...new Set(all.flatMap(({ application }) => application ?? []))],
      allowLines: [...new Set(all.flatMap(({ allowLine }) => allowLine ?? []))],
    }))
    .sort((a, b) => rankOf(a.finding) - rankOf(b.finding));
}

function rankOf(finding: Finding): number {
  const isDeletion = finding.rule === "application-deleted" || finding.rule === "destructive-prune";
  const status = [finding.blocking, finding.new && finding.allowed === undefined, finding.new, true].indexOf(true);
  return status * 100 + SEVERITIES.indexOf(finding.severity) * 10 + (isDeletion ? 0 : 1);
}
