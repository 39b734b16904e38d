import { counted } from "../../../support/wording.ts";
import type { Page, PageFinding } from "../page.ts";
import { element, foldedList } from "./element.ts";
import { drawInPages } from "./paging.ts";
import { targetList } from "./targets.ts";

const FINDINGS_AT_FIRST = 5;

/** The findings that this change brings, then, closed, those that were there before or are accepted. */
export function findingsSection(page: Page, findings: readonly PageFinding[]): HTMLElement | false {
  const list = (items: readonly PageFinding[]): HTMLElement[] => {
    const into = element("div", "cards");
    return [into, drawInPages({ into, items, size: FINDINGS_AT_FIRST, draw: (finding) => item(page, finding) })];
  };
  const open = findings.filter(({ settled }) => !settled);
  const settled = findings.filter((finding) => finding.settled);
  const summary = element(
    "summary",
    "muted",
    `${counted(settled.length, "finding")} accepted, or there before this change`,
  );
  return (
    findings.length > 0 &&
    element(
      "section",
      { id: "findings" },
      element("h2", "", "Findings", element("small", "", `${open.length.toLocaleString("en")} new`)),
      list(open),
      settled.length > 0 && element("details", "settled", summary, list(settled)),
    )
  );
}

function item(page: Page, finding: PageFinding): HTMLElement {
  const [message, ...alike] = finding.messages;
  const owners = finding.applications.flatMap((index) => page.applications[index] ?? []);
  return element(
    "article",
    `panel finding ${finding.severity}`,
    element(
      "header",
      "",
      element("span", `badge ${finding.severity}`, finding.severity),
      element("a", { href: finding.ruleUrl, rel: "noreferrer" }, element("strong", "", finding.rule)),
      element("span", "muted", finding.status),
      finding.places.length === 1 && element("code", "", finding.places),
    ),
    element("p", "", message),
    alike.length > 0 && foldedList(`${alike.length.toLocaleString("en")} more like it`, alike),
    owners.length > 0 && targetList(owners),
    finding.otherOwners.length > 0 && element("p", "muted", `In ${finding.otherOwners.join(", ")}`),
    finding.places.length > 1 && foldedList(counted(finding.places.length, "place"), finding.places),
    finding.allowLines.length > 0 && [
      element("p", "muted", "If this is intended, put in the pull request's description:"),
      element("pre", "", finding.allowLines.join("\n")),
    ],
  );
}
