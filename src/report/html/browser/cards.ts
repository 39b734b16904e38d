import { counted, listed } from "../../../support/wording.ts";
import type { Page, PageChange, PageEdit, PageGroup } from "../page.ts";
import { parseDiff } from "./diff-rows.ts";
import { diffTable } from "./diff-table.ts";
import { type Child, element } from "./element.ts";
import { applicationOf } from "./selection.ts";
import { changeLinks } from "./targets.ts";
import { linkTo, NO_FILTERS, type PageView } from "./view.ts";

const NAMES_IN_TITLE = 2;

/** One of the comment's edits, with noise folded, and the objects that have it. */
export function editCard(page: Page, group: PageGroup, edit: PageEdit, changes: readonly PageChange[]): HTMLElement {
  const first = changes[0] as PageChange;
  const applications = new Set(changes.map(({ application }) => application)).size;
  const remarks = [
    ...edit.remarks,
    ...first.remarks.filter((remark) => changes.every((change) => change.remarks.includes(remark))),
    ...(group.causes.length > 0 ? [`From ${listed(group.causes, NAMES_IN_TITLE)}`] : []),
  ];
  return card(
    [
      group.isOutlier && element("span", "badge warning", "differs from the rest"),
      title(changes),
      first.change === "added" && element("span", "badge added", "added"),
      element("span", "muted reach", counted(applications, "Application")),
      tally(edit.diff),
    ],
    [
      remarkLine(remarks),
      expandable(page, first, diffTable(parseDiff(edit.diff), { numbered: false })),
      changeLinks(page, changes),
    ],
  );
}

/** One object's own diff, unfolded. If the view names a line, the whole object is shown with that line marked. */
export function objectCard(page: Page, change: PageChange, view: PageView): HTMLElement {
  const diff = page.diffs[change.diff] ?? "";
  const link = linkTo({ ...NO_FILTERS, app: applicationOf(page, change).id, object: change.id });
  const marked = view.line ? Number(view.line) : undefined;
  const short = diffTable(parseDiff(diff), { numbered: true, marked, complete: marked !== undefined });
  return card(
    [
      title([change]),
      element("span", `badge ${change.change}`, change.change),
      tally(diff),
      element("a", { href: link, title: "Link to this object" }, "Link"),
    ],
    [remarkLine(change.remarks), change.fullDiff === undefined ? short : expandable(page, change, short, marked)],
  );
}

/** The kinds and names of these objects. */
export function title(changes: readonly PageChange[]): HTMLElement {
  const distinct = (key: "kind" | "name"): string =>
    listed([...new Set(changes.map((change) => change[key]))], NAMES_IN_TITLE);
  return element(
    "span",
    "title",
    element("span", "muted", distinct("kind")),
    " ",
    element("strong", "", distinct("name")),
  );
}

function card(summary: readonly Child[], body: readonly Child[]): HTMLElement {
  return element("details", { className: "panel card", open: true }, element("summary", "", summary), body);
}

function remarkLine(remarks: readonly string[]): Child {
  return remarks.length > 0 && element("p", "remarks", remarks.join(" · "));
}

function tally(diff: string): HTMLElement {
  const count = (pattern: RegExp): number => diff.match(pattern)?.length ?? 0;
  return element(
    "span",
    "tally",
    element("span", "added", `+${count(/^\+/gm)}`),
    element("span", "removed", `−${count(/^-/gm)}`),
  );
}

/** A short diff, under a button that swaps it for the whole object. Plans of 1.0.0 have only the unfolded diff to give. */
function expandable(page: Page, change: PageChange, short: HTMLElement, marked?: number): HTMLElement {
  const holder = element("div", "", short);
  let whole: HTMLElement | undefined;
  function toggle(): void {
    whole ??= diffTable(parseDiff(page.diffs[change.fullDiff ?? change.diff] ?? ""), {
      numbered: true,
      complete: true,
      marked,
    });
    const expands = holder.firstChild === short;
    holder.replaceChildren(expands ? whole : short);
    button.ariaExpanded = String(expands);
    button.textContent = expands
      ? `Hide the rest of ${change.name} in ${applicationOf(page, change).name}`
      : "Show the whole object";
  }
  const button = element(
    "button",
    { className: "more expand", ariaExpanded: "false", onclick: toggle },
    "Show the whole object",
  );
  if (marked !== undefined) toggle();
  return element("div", "", button, holder);
}
