import { groupBy } from "../../../support/memo.ts";
import { counted } from "../../../support/wording.ts";
import type { Page, PageFinding } from "../page.ts";
import { type Child, element, foldedList } from "./element.ts";
import { drawInPages } from "./paging.ts";
import { targetLinks } from "./targets.ts";
import type { PageView } from "./view.ts";

const FINDINGS_AT_FIRST = 5;

/** Blockers and warnings, and then, closed, what the comment also keeps out of the way. A search opens all. */
export function findingsSection(page: Page, findings: readonly PageFinding[], view: PageView): Child {
  const sections = groupBy(findings, ({ section }) => section);
  const [blockers = [], warnings = []] = [sections.get("blockers"), sections.get("warnings")];
  function list(items: readonly PageFinding[]): HTMLElement[] {
    const into = element("div", "cards");
    return [into, drawInPages({ into, items, size: FINDINGS_AT_FIRST, draw: (finding) => item(page, finding) })];
  }
  function closed(section: PageFinding["section"], summary: string): Child {
    const items = sections.get(section);
    const head = element("summary", "muted", `${summary} (${items?.length.toLocaleString("en")})`);
    return items && element("details", { className: "settled", open: view.q !== "" }, head, list(items));
  }
  const open = warnings.filter(({ isAccepted }) => !isAccepted);
  const tally = Object.entries({
    blocker: blockers,
    "non-blocking error": open.filter(({ severity }) => severity === "error"),
    warning: open.filter(({ severity }) => severity === "warning"),
  }).flatMap(([noun, { length }]) => (length > 0 ? counted(length, noun) : []));
  const shown = [...blockers, ...warnings];
  return (
    findings.length > 0 &&
    element(
      "section",
      { id: "findings" },
      shown.length > 0 && [element("h2", "", "Findings", element("small", "", tally.join(", "))), ...list(shown)],
      closed("unevaluated", "Not evaluated"),
      closed("background", "Notices, and findings that the base has too"),
    )
  );
}

function item(page: Page, finding: PageFinding): HTMLElement {
  const [message, ...alike] = finding.messages;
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
    finding.targets.length > 0 && targetLinks(page, finding.targets),
    finding.otherOwners.length > 0 && element("p", "muted", `In ${finding.otherOwners.join(", ")}`),
    finding.places.length > 1 && foldedList(counted(finding.places.length, "place"), finding.places),
    finding.allowLines.length > 0 && [
      element("p", "muted", "If this is intended, put in the pull request's description:"),
      copyable(finding.allowLines.join("\n")),
    ],
  );
}

/** Text with a button that copies it. Where the browser refuses that, the text is left selected. */
function copyable(text: string): HTMLElement {
  const shown = element("pre", "", text);
  async function copy(): Promise<void> {
    getSelection()?.selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  }
  const button = element("button", { ariaLive: "polite", onclick: copy }, "Copy");
  return element("div", "copyable", shown, button);
}
