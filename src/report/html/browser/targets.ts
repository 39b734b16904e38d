import type { PageApplication } from "../page.ts";
import { element } from "./element.ts";
import { drawInPages } from "./paging.ts";
import { linkTo } from "./view.ts";

const TARGETS_AT_FIRST = 8;

/** Links to the Applications that share a change or a finding. */
export function targetList(applications: readonly PageApplication[]): HTMLElement {
  const into = element("span", "contents");
  const draw = (app: PageApplication): HTMLElement =>
    element(
      "a",
      { className: "target", href: linkTo({ app: app.id, object: "" }), title: app.id },
      element("span", "environment", app.environment),
      app.name,
    );
  return element("div", "targets", into, drawInPages({ into, items: applications, size: TARGETS_AT_FIRST, draw }));
}
