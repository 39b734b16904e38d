import type { Annotation } from "../github/check-run.ts";
import type { Finding } from "../model/finding.ts";
import type { Severity } from "../model/rules.ts";
import { type MergedFinding, mergeFindings, ruleUrl } from "../report/findings.ts";
import { groupBy } from "../support/memo.ts";

/** An annotation shows only a few of a line's messages, since they mostly differ in a namespace or a name. */
const MESSAGES_PER_ANNOTATION = 3;

/** One for each line and rule that the change breaks, however many Applications render it. The worst come first. */
export function annotationsOf(findings: readonly Finding[]): Annotation[] {
  const merged = mergeFindings(findings.filter((finding) => finding.new));
  const byPlace = groupBy(merged, ({ finding }) =>
    JSON.stringify([finding.rule, levelOf(finding), finding.file, finding.line]),
  );
  return [...byPlace.values()].map((group) => {
    const { finding } = group[0] as MergedFinding;
    const applications = [...new Set(group.flatMap((member) => member.applications))];
    const allowLines = [...new Set(group.flatMap((member) => member.allowLines))];
    const remaining = group.length - MESSAGES_PER_ANNOTATION;
    const paragraphs = [
      ...group.slice(0, MESSAGES_PER_ANNOTATION).map((member) => sentencesOf(member.finding)),
      remaining > 0 && `The report has ${remaining} more for this line.`,
      applications.length > 0 && `In ${applications.join(", ")}.`,
      ruleUrl(finding.rule),
      allowLines.length > 0 && `If this is intended, put in the pull request's description:\n${allowLines.join("\n")}`,
    ];
    return {
      // GitHub refuses a whole request for one annotation that has no place.
      file: finding.file || ".github",
      line: Math.max(finding.line, 1),
      rule: finding.rule,
      severity: levelOf(finding),
      title: applications.length > 1 ? `${finding.rule} in ${applications.length} Applications` : finding.rule,
      message: paragraphs.filter(Boolean).join("\n\n"),
    };
  });
}

function levelOf({ severity, allowed, promotion }: Finding): Severity {
  if (allowed !== undefined) return "notice";
  return promotion !== undefined && severity === "error" ? "warning" : severity;
}

function sentencesOf({ message, allowed, promotion }: Finding): string {
  if (allowed !== undefined) return `${message} Accepted: ${allowed}`;
  return promotion === undefined ? message : `When promoted to ${promotion}: ${message}`;
}
