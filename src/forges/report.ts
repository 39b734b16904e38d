import type { Plan } from "../model/plan.ts";
import { hasDiff, uncheckedFiles } from "../queries/plan.ts";
import { printMarkdown } from "../report/markdown/print.ts";
import { isPromoted, verdictTitle } from "../report/verdict.ts";

/** Keeps a failure within a comment's budget. */
const FAILURE_LENGTH = 4000;

/** A pull request that has nothing to do with Argo CD gets no comment. */
export function deservesComment(plan: Plan): boolean {
  return (
    plan.verdict !== "passed" ||
    hasDiff(plan) ||
    plan.applications.some(isPromoted) ||
    plan.findings.some((finding) => finding.new && (finding.severity !== "notice" || finding.allowed !== undefined)) ||
    plan.unreadFiles.length > 0 ||
    uncheckedFiles(plan).length > 0 ||
    plan.changedConfig !== undefined
  );
}

/** What stands in for the report when there is no plan. */
export function failureMarkdown(message: string, run: { readonly commit: string; readonly runUrl: string }): string {
  return printMarkdown([
    verdictTitle({ verdict: "incomplete" }),
    {
      type: "list",
      items: [
        {
          lines: [["wetdiff could not finish, so this change is not checked."]],
          verbatim: message.slice(0, FAILURE_LENGTH),
        },
      ],
    },
    {
      type: "footer",
      line: [{ link: "The run's log", url: run.runUrl }, " · Commit ", { code: run.commit.slice(0, 7) }],
    },
  ]);
}
