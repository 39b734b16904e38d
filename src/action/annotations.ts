import * as core from "@actions/core";
import type { Annotation } from "../github/check-run.ts";
import type { Finding } from "../model/finding.ts";
import { groupBy } from "../model/memo.ts";
import type { Severity } from "../model/rules.ts";
import { mergeFindings, ruleUrl } from "../report/findings.ts";

/** The runner shows ten commands of each level in a step. One is left for the verdict, or for a failure to publish. */
const COMMANDS_PER_LEVEL = 9;

/** One for each fault that the change brings, however many Applications have it. The worst come first. */
export function annotationsOf(findings: readonly Finding[]): Annotation[] {
  return mergeFindings(findings.filter((finding) => finding.new)).map(({ finding, applications, allowLines }) => {
    const paragraphs = [
      finding.message,
      finding.promotion !== undefined && `This arises once the change is promoted to ${finding.promotion}.`,
      applications.length > 0 && `In ${applications.join(", ")}.`,
      finding.allowed !== undefined && `Accepted: ${finding.allowed}`,
      allowLines.length > 0 && `If this is intended, put in the pull request's description:\n${allowLines.join("\n")}`,
      ruleUrl(finding.rule),
    ];
    return {
      // GitHub refuses a whole request for one annotation that has no place.
      file: finding.file || ".github",
      line: Math.max(finding.line, 1),
      severity: levelOf(finding),
      title: applications.length > 1 ? `${finding.rule} in ${applications.length} Applications` : finding.rule,
      message: paragraphs.filter(Boolean).join("\n\n"),
    };
  });
}

/** Annotates by workflow commands, which need no permission. The toolkit escapes their text. */
export function annotateByCommands(annotations: readonly Annotation[]): void {
  for (const [severity, ofLevel] of groupBy(annotations, ({ severity }) => severity)) {
    for (const { message, title, file, line } of ofLevel.slice(0, COMMANDS_PER_LEVEL)) {
      core[severity](message, { title, file, startLine: line });
    }
  }
}

function levelOf({ severity, allowed, promotion }: Finding): Severity {
  if (allowed !== undefined) return "notice";
  return promotion !== undefined && severity === "error" ? "warning" : severity;
}
