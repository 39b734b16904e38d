import { groupBy } from "../../../support/memo.ts";
import { counted } from "../../../support/wording.ts";
import type { Page, PageApplication, PageChange } from "../page.ts";
import { element } from "./element.ts";
import { drawInPages } from "./paging.ts";
import type { FilteredPage } from "./selection.ts";
import { linkTo, type PageView } from "./view.ts";

const ROWS_AT_FIRST = 12;
const ENTRIES_AT_FIRST = 4;
const SIGNS = { added: "+", changed: "~", removed: "−", kept: "○" } as const;

/** Applications by environment. A row in which nothing happens is shown only on request. */
export function matrixSection(page: Page, { applications }: FilteredPage, view: PageView): HTMLElement {
  const changesOf = (app: PageApplication): readonly PageChange[] => applications.get(app) ?? [];
  const isActive = (app: PageApplication): boolean => app.status !== "unchanged" || changesOf(app).length > 0;
  const all = [...groupBy(applications.keys(), ({ row }) => row)].sort(([a], [b]) => (a < b ? -1 : 1));
  const active = all.filter(([, apps]) => apps.some(isActive));
  const rows = view.unchanged ? all : active;
  const environments = view.env ? [view.env] : page.environments;

  function cell(apps: readonly PageApplication[] = []): HTMLElement {
    const into = element("span", "contents");
    const items = apps.toSorted((a, b) => Number(isActive(b)) - Number(isActive(a)));
    const draw = (app: PageApplication): HTMLElement => entry(app, changesOf(app), view);
    return element("td", "", into, items.length > 0 && drawInPages({ into, items, size: ENTRIES_AT_FIRST, draw }));
  }
  function row([name, apps]: [string, PageApplication[]]): HTMLElement {
    const byEnvironment = groupBy(apps, ({ environment }) => environment);
    const cells = environments.map((environment) => cell(byEnvironment.get(environment)));
    return element("tr", "", element("th", { scope: "row" }, name), cells);
  }

  const activeIn = groupBy([...applications.keys()].filter(isActive), ({ environment }) => environment);
  const none = view.q || view.kind || view.change ? "no match" : "no change";
  const heading = (name: string): HTMLElement => {
    const count = activeIn.get(name)?.length;
    const link = element("a", { href: linkTo({ env: view.env ? "" : name }) }, name);
    return element("th", { scope: "col" }, link, element("small", "", count ? `${count} affected` : none));
  };
  const body = element("tbody", "");
  const more = drawInPages({ into: body, items: rows, size: ROWS_AT_FIRST, draw: row });
  const head = element(
    "thead",
    "",
    element("tr", "", element("th", { scope: "col" }, "Application"), environments.map(heading)),
  );
  const toggle = `${view.unchanged ? "Hide" : "Show"} ${counted(all.length - active.length, "unchanged row")}`;
  return element(
    "section",
    { id: "matrix" },
    element(
      "h2",
      "",
      "Applications",
      element(
        "small",
        "",
        `${applications.size.toLocaleString("en")} in ${counted(environments.length, "environment")}`,
      ),
      active.length < all.length &&
        element("a", { href: linkTo({ unchanged: view.unchanged ? "" : "shown" }) }, toggle),
    ),
    element("div", "panel", element("div", "scroller", element("table", "", head, body)), more),
  );
}

function entry(app: PageApplication, changes: readonly PageChange[], view: PageView): HTMLElement {
  const byChange = groupBy(changes, ({ change }) => change);
  const tally = Object.entries(SIGNS).flatMap(([change, sign]) => {
    const count = byChange.get(change as PageChange["change"])?.length;
    return count ? [`${sign}${count}`] : [];
  });
  return element(
    "a",
    {
      className: `entry ${app.status}`,
      href: linkTo({ app: app.id, object: "" }),
      title: [app.id, ...app.remarks].join("\n"),
      ariaCurrent: String(app.id === view.app),
    },
    app.status,
    tally.length > 0 && element("span", "tally", tally.join(" ")),
  );
}
