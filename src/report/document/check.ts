import type { Finding, Verdict } from "../../model/finding.ts";
import { counted } from "../../support/wording.ts";
import { findingTally, verdictTitle } from "../verdict.ts";
import { section } from "./blocks.ts";
import { sortFindings } from "./finding-sections.ts";
import { findingBlocks } from "./findings.ts";
import { capitalised, joinLines } from "./phrases.ts";
import type { ReportLayout } from "./plan.ts";

export interface CheckResult {
  readonly verdict: Verdict;
  readonly findings: readonly Finding[];
}

/** The report of `check`. */
export function checkLayout({ verdict, findings }: CheckResult): ReportLayout {
  const { blockers, warnings, unevaluated, background } = sortFindings(findings);
  const gaps = unevaluated.flatMap(({ all }) => all).length;
  const tally = joinLines(
    [
      ...Object.values(findingTally(findings)),
      background.length > 0 ? [counted(background.length, "notice")] : [],
      gaps > 0 ? [`${gaps} not evaluated`] : [],
    ],
    ", ",
  );
  const summary = tally.length > 0 ? tally : [findings.length > 0 ? "every finding is accepted" : "no findings"];
  return {
    edits: 0,
    above: (room) => [
      verdictTitle({ verdict }),
      { type: "paragraph", line: [...capitalised(summary), "."] },
      ...section("Blockers", findingBlocks(blockers, room)),
      ...section("Warnings", findingBlocks(warnings, room)),
      ...section("Not evaluated", findingBlocks(unevaluated, room)),
      ...section("Notices", findingBlocks(background, room)),
    ],
    diffs: () => [],
    below: () => [],
  };
}
