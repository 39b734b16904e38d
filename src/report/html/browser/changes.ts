import { groupBy } from "../../../support/memo.ts";
import { counted } from "../../../support/wording.ts";
import type { Page, PageChange } from "../page.ts";
import { parseDiff } from "./diff-rows.ts";
import { diffTable } from "./diff-table.ts";
import { element } from "./element.ts";
import { drawInPages } from "./paging.ts";
import { applicationOf } from "./selection.ts";
import { targetList } from "./targets.ts";
import { linkTo, NO_FILTERS, type PageView } from "./view.ts";

const CARDS_AT_FIRST = 20;

/** A card for each distinct change, naming every Application that has it. More are drawn as the reader nears the end. */
export function changeCards(page: Page, changes: readonly PageChange[], view: PageView): HTMLElement {
  // The same edit is one change, on whichever line each environment has it.
  const unnumbered = (diff: number): string | undefined => page.diffs[diff]?.replace(/^@@ -\S+ \+\S+/gm, "@@");
  const groups = [...groupBy(changes, ({ id, diff, remarks }) => [id, remarks, unnumbered(diff)].join("\n")).values()];
  const into = element("div", "cards");
  const more = drawInPages({ into, items: groups, size: CARDS_AT_FIRST, draw: (group) => card(page, group, view) });
  new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && more.click(), { rootMargin: "800px" }).observe(
    more,
  );

  const distinct = groups.length < changes.length ? `, ${groups.length.toLocaleString("en")} distinct` : "";
  return element(
    "section",
    { id: "changes" },
    element("h2", "", "Changes", element("small", { role: "status" }, counted(changes.length, "object") + distinct)),
    view.app && openApplication(page, view),
    changes.length === 0 && element("p", "empty", whyEmpty(page, view)),
    into,
    more,
  );
}

/** An Application that did not render, or whose source is private, has no objects to show. It must not look unchanged. */
function whyEmpty(page: Page, view: PageView): string {
  const shown = page.applications.filter(({ id }) => !view.app || id === view.app);
  const withChanges = new Set(page.changes.map((change) => applicationOf(page, change)));
  if (shown.some((app) => withChanges.has(app))) return "No change passes the filters.";
  const unknown = shown.filter(({ status }) => status !== "unchanged").length;
  return unknown > 0
    ? `The objects of ${counted(unknown, "Application")} are unknown or private.`
    : "No object changes.";
}

function openApplication(page: Page, view: PageView): HTMLElement {
  const app = page.applications.find(({ id }) => id === view.app);
  return element(
    "div",
    "panel application",
    element("strong", "", app?.name ?? view.app),
    app ? element("span", `badge ${app.status}`, app.status) : "is not in this plan",
    app && element("span", "muted", `${app.environment} · ${app.id}`),
    view.object && element("a", { href: linkTo({ object: "" }) }, "All its objects"),
    element("a", { href: linkTo({ app: "", object: "" }) }, "All Applications"),
    app?.remarks.map((remark) => element("p", "", remark)),
  );
}

function card(page: Page, group: readonly PageChange[], view: PageView): HTMLElement {
  const change = group[0] as PageChange;
  const blocks = parseDiff(page.diffs[change.diff] ?? "");
  const count = (side: "before" | "after"): number =>
    blocks.reduce((sum, block) => sum + (block.type === "edit" ? block[side].length : 0), 0);
  const link = linkTo({ ...NO_FILTERS, app: applicationOf(page, change).id, object: change.id });
  const isSplit = change.change === "changed" && !view.layout;
  return element(
    "details",
    { className: "panel card", open: true },
    element(
      "summary",
      "",
      element("span", "muted", change.kind),
      element("strong", "", change.name),
      element("span", `badge ${change.change}`, change.change),
      element(
        "span",
        "tally",
        element("span", "added", `+${count("after")}`),
        element("span", "removed", `−${count("before")}`),
      ),
      element("a", { href: link, title: "Link to this object" }, "Link"),
    ),
    targetList(group.map((member) => applicationOf(page, member))),
    change.remarks.length > 0 && element("p", "remarks", change.remarks.join(" · ")),
    diffTable(blocks, isSplit ? "split" : "unified"),
  );
}
