import { groupBy } from "../../../support/memo.ts";
import { counted } from "../../../support/wording.ts";
import type { Page, PageChange } from "../page.ts";
import { editCard, objectCard, title } from "./cards.ts";
import { type Child, element } from "./element.ts";
import { drawInPages } from "./paging.ts";
import { applicationOf } from "./selection.ts";
import { changeLinks } from "./targets.ts";
import { linkTo, type PageView } from "./view.ts";

const CARDS_AT_FIRST = 20;
const ROWS_AT_FIRST = 10;

/** What leaves git, a row for each object and no diffs. */
export function removalsSection(page: Page, changes: readonly PageChange[]): Child {
  const leaving = changes.filter(leavesGit);
  return (
    leaving.length > 0 &&
    element("section", { id: "removed" }, element("h2", "", "Out of git"), objectList(page, leaving))
  );
}

/** The comment's edits in its order, and then a list of the objects whose changes it folds whole. */
export function editsSection(page: Page, changes: readonly PageChange[], view: PageView): Child {
  const staying = new Set(changes.filter((change) => !leavesGit(change)));
  if (staying.size === 0 && changes.length > 0) return false;
  const edits = page.groups
    .flatMap((group) =>
      group.edits.map((edit) => ({
        group,
        edit,
        own: edit.changes.map((index) => page.changes[index] as PageChange).filter((change) => staying.has(change)),
      })),
    )
    .filter(({ own }) => own.length > 0);
  const edited = new Set(edits.flatMap(({ own }) => own));
  const folded = [...staying].filter((change) => !edited.has(change));
  const applications = new Set([...edited].map(({ application }) => application)).size;
  const tally = [
    ...(edits.length > 0 ? [`${counted(edits.length, "edit")} in ${counted(applications, "Application")}`] : []),
    ...(folded.length > 0 ? [`${counted(folded.length, "object")} folded`] : []),
  ];
  return changesSection(tally.join(", "), [
    changes.length === 0 && whyEmpty(page, view),
    ...cardList(edits, ({ group, edit, own }) => editCard(page, group, edit, own)),
    folded.length > 0 && element("section", { id: "folded" }, element("h2", "", "Folded"), objectList(page, folded)),
  ]);
}

/** One Application, with each of its objects' own diffs. */
export function applicationSection(page: Page, changes: readonly PageChange[], view: PageView): HTMLElement {
  const app = page.applications.find(({ id }) => id === view.app);
  const panel = element(
    "div",
    "panel application",
    element("strong", "", app?.name ?? view.app),
    app ? element("span", `badge ${app.status}`, app.status) : "is not in this plan",
    app && element("span", "muted", `${app.environment} · ${app.id}`),
    view.object && element("a", { href: linkTo({ object: "", line: "" }) }, "All its objects"),
    element("a", { href: linkTo({ app: "", object: "", line: "" }) }, "All Applications"),
    app?.remarks.map((remark) => element("p", "", remark)),
  );
  return changesSection(counted(changes.length, "object"), [
    panel,
    changes.length === 0 && whyEmpty(page, view),
    ...cardList(changes, (change) => objectCard(page, change, view)),
  ]);
}

function changesSection(tally: string, children: readonly Child[]): HTMLElement {
  return element(
    "section",
    { id: "changes" },
    element("h2", "", "Changes", element("small", { role: "status" }, tally)),
    children,
  );
}

/** More cards are drawn as the reader nears the end. */
function cardList<T>(items: readonly T[], draw: (item: T) => HTMLElement): HTMLElement[] {
  const into = element("div", "cards");
  const more = drawInPages({ into, items, size: CARDS_AT_FIRST, draw });
  new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && more.click(), { rootMargin: "800px" }).observe(
    more,
  );
  return [into, more];
}

/** A row for each object, naming every Application that has it. */
function objectList(page: Page, changes: readonly PageChange[]): HTMLElement {
  const items = [
    ...groupBy(changes, ({ kind, name, change, remarks }) => [kind, name, change, ...remarks].join("\n")).values(),
  ];
  const into = element("ul", "objects");
  function draw(alike: readonly PageChange[]): HTMLElement {
    const { change, remarks } = alike[0] as PageChange;
    return element(
      "li",
      "",
      element("span", `badge ${change}`, change),
      title(alike),
      changeLinks(page, alike),
      remarks.length > 0 && element("small", "", remarks.join(" · ")),
    );
  }
  return element("div", "panel", into, drawInPages({ into, items, size: ROWS_AT_FIRST, draw }));
}

function leavesGit({ change }: PageChange): boolean {
  return change === "removed" || change === "kept";
}

/** An Application that did not render, or whose source is private, has no objects to show. It must not look unchanged. */
function whyEmpty(page: Page, view: PageView): HTMLElement {
  const shown = page.applications.filter(({ id }) => !view.app || id === view.app);
  const withChanges = new Set(page.changes.map((change) => applicationOf(page, change)));
  const unknown = shown.filter(({ status }) => status !== "unchanged").length;
  const unfiltered =
    unknown > 0 ? `The objects of ${counted(unknown, "Application")} are unknown or private.` : "No object changes.";
  return element(
    "p",
    "empty",
    shown.some((app) => withChanges.has(app)) ? "No change passes the filters." : unfiltered,
  );
}
