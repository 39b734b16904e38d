import type { Page, PageChange, PageTarget } from "../page.ts";
import { element } from "./element.ts";
import { drawInPages } from "./paging.ts";
import { applicationOf } from "./selection.ts";
import { linkTo, NO_FILTERS } from "./view.ts";

const TARGETS_AT_FIRST = 6;

/** Links to the Applications that share a change or a finding, each to its own object. */
export function targetLinks(page: Page, targets: readonly PageTarget[]): HTMLElement {
  const into = element("span", "contents");
  const hasRepeats = new Set(targets.map(({ application }) => application)).size < targets.length;
  function draw(target: PageTarget): HTMLElement {
    const { id, name, environment } = applicationOf(page, target);
    const { object = "", line = "" } = target;
    return element(
      "a",
      {
        className: "target",
        href: linkTo({ ...NO_FILTERS, app: id, object, line: String(line) }),
        title: `${id} ${object}`,
      },
      element("span", "environment", environment),
      name,
      hasRepeats && object && element("span", "muted", ` › ${object.split("/").at(-1)}`),
    );
  }
  return element("div", "targets", into, drawInPages({ into, items: targets, size: TARGETS_AT_FIRST, draw }));
}

export function changeLinks(page: Page, changes: readonly PageChange[]): HTMLElement {
  return targetLinks(
    page,
    changes.map(({ application, id }) => ({ application, object: id })),
  );
}
