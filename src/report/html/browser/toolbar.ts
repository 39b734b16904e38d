import type { Page } from "../page.ts";
import { element } from "./element.ts";
import { toggleLayout } from "./screens.ts";
import { adjustView, isFiltered, NO_FILTERS, type PageView, toggleTheme } from "./view.ts";

const TYPING_PAUSE_MS = 120;

export interface Toolbar {
  readonly bar: HTMLElement;
  readonly search: HTMLInputElement;
  /** Sets the controls to a view. They are never redrawn, which would take the focus away. */
  show(view: PageView): void;
}

export function createToolbar(page: Page, showHelp: () => void): Toolbar {
  let typing: number | undefined;
  const search = element("input", {
    type: "search",
    placeholder: "Search names, files and diffs",
    ariaLabel: "Search",
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(() => adjustView({ q: search.value }), TYPING_PAUSE_MS);
    },
  });
  const menus = {
    env: menu("env", "environment", page.environments),
    kind: menu("kind", "kind", [...new Set(page.changes.map(({ kind }) => kind))].sort()),
    change: menu("change", "change", ["added", "changed", "removed", "kept"]),
  };
  const clear = element("button", { onclick: () => adjustView(NO_FILTERS) }, "Clear");
  const layout = element("button", { className: "layout", onclick: toggleLayout }, "Side by side");
  const theme = element("button", { onclick: toggleTheme, ariaLabel: "Light or dark" }, "◐");
  const help = element("button", { onclick: showHelp, ariaLabel: "Keys" }, "?");
  return {
    bar: element("nav", "toolbar", search, Object.values(menus), clear, element("span", "spacer"), layout, theme, help),
    search,
    show(view) {
      if (document.activeElement !== search) search.value = view.q;
      for (const key of ["env", "kind", "change"] as const) menus[key].value = view[key];
      clear.hidden = !isFiltered(view);
      layout.ariaPressed = String(!view.layout);
    },
  };
}

function menu(key: keyof PageView, noun: string, values: readonly string[]): HTMLSelectElement {
  const options = [
    element("option", { value: "" }, `Every ${noun}`),
    ...values.map((value) => element("option", { value }, value)),
  ];
  const made = element("select", { ariaLabel: noun, onchange: () => adjustView({ [key]: made.value }) }, options);
  return made;
}
