import { groupBy } from "../../../support/memo.ts";
import { counted } from "../../../support/wording.ts";
import type { Page, PageApplication } from "../page.ts";
import { element } from "./element.ts";
import { drawInPages } from "./paging.ts";
import type { FilteredPage } from "./selection.ts";
import { linkTo, type PageView } from "./view.ts";

const ROWS_AT_FIRST = 6;
const ENTRIES_AT_FIRST = 4;
/** So many columns fit the window. Beyond that, the environments in which nothing changes go last. */
const COLUMNS_IN_VIEW = 4;
const IMPACTS = ["changes", "unknown", "none"];

type Row = [name: string, apps: PageApplication[]];

/** Applications by environment, those that change first. The rest are shown on request, or when a search finds them. */
export function matrixSection(page: Page, { applications }: FilteredPage, view: PageView): HTMLElement {
  const apps = [...applications];
  const rankOf = (some: readonly PageApplication[]): number =>
    some.reduce((best, { impact }) => Math.min(best, IMPACTS.indexOf(impact)), 2);
  const byEnvironment = groupBy(apps, ({ environment }) => environment);
  const inEnvironment = (name: string): PageApplication[] => byEnvironment.get(name) ?? [];
  const environments = view.env ? [view.env] : [...page.environments];
  if (environments.length > COLUMNS_IN_VIEW)
    environments.sort((a, b) => rankOf(inEnvironment(a)) - rankOf(inEnvironment(b)));

  function cell(environment: string, own: readonly PageApplication[] = []): HTMLElement {
    if (own.length === 0) return element("td", "");
    const into = element("span", "contents");
    const items = own.toSorted((a, b) => rankOf([a]) - rankOf([b]));
    const more = drawInPages({ into, items, size: ENTRIES_AT_FIRST, draw: entry });
    return element("td", "", element("span", "label", environment), element("span", "", into, more));
  }
  function row([name, own]: Row): HTMLElement {
    const cells = groupBy(own, ({ environment }) => environment);
    return element(
      "tr",
      "",
      element("th", { scope: "row" }, name),
      environments.map((environment) => cell(environment, cells.get(environment))),
    );
  }
  function heading(name: string): HTMLElement {
    const link = element("a", { href: linkTo({ env: view.env ? "" : name }) }, name);
    return element("th", { scope: "col" }, link, element("small", "", tallyOf(inEnvironment(name), view)));
  }
  function table(items: readonly Row[]): HTMLElement {
    const into = element("tbody", "");
    const more = drawInPages({ into, items, size: ROWS_AT_FIRST, draw: row });
    const head = element("tr", "", element("th", { scope: "col" }, "Application"), environments.map(heading));
    return element(
      "div",
      "panel",
      element("div", "scroller", element("table", "", element("thead", "", head), into)),
      more,
    );
  }

  const rows = [...groupBy(apps, (app) => app.row)].sort(([a, x], [b, y]) => rankOf(x) - rankOf(y) || (a < b ? -1 : 1));
  const quiet = view.q ? [] : rows.filter(([, own]) => own.every(({ impact }) => impact === "none"));
  const untouched = counted(quiet.flatMap(([, own]) => own).length, "other Application");
  return element(
    "section",
    { id: "matrix" },
    element("h2", "", "Applications", element("small", "", tallyOf(apps, view))),
    rows.length > quiet.length && table(rows.slice(0, rows.length - quiet.length)),
    quiet.length > 0 && element("details", "settled", element("summary", "muted", untouched), table(quiet)),
  );
}

/** Counts as the verdict does: an Application with no result counts only if the change touches it. */
function tallyOf(apps: readonly PageApplication[], view: PageView): string {
  const byImpact = groupBy(apps, ({ impact }) => impact);
  const [changing, unknown] = [byImpact.get("changes")?.length, byImpact.get("unknown")?.length];
  const parts = [
    changing && `${changing.toLocaleString("en")} changing`,
    unknown && `${unknown.toLocaleString("en")} with no result`,
  ];
  const isNarrowed = view.q || view.kind || view.change;
  return parts.filter(Boolean).join(", ") || (isNarrowed && apps.length === 0 ? "no match" : "no change");
}

function entry(app: PageApplication): HTMLElement {
  return element(
    "a",
    {
      className: `entry ${app.impact === "none" ? "unchanged" : app.status}`,
      href: linkTo({ app: app.id, object: "", line: "" }),
      title: [app.id, ...app.remarks].join("\n"),
    },
    app.status,
    app.tally && element("span", "tally", app.tally),
  );
}
