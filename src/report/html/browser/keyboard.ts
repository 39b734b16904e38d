import { element } from "./element.ts";
import { toggleLayout } from "./screens.ts";
import { adjustView, NO_FILTERS, toggleTheme } from "./view.ts";

export interface Shortcut {
  readonly key: string;
  readonly does: string;
  readonly run: () => void;
}

export function shortcutsFor(search: HTMLInputElement, showHelp: () => void): Shortcut[] {
  return [
    { key: "/", does: "Search", run: () => search.focus() },
    { key: "j", does: "Next change; Enter folds it", run: () => step(1) },
    { key: "k", does: "Previous change", run: () => step(-1) },
    { key: "s", does: "Side by side, or one column", run: toggleLayout },
    { key: "t", does: "Light or dark", run: toggleTheme },
    { key: "Escape", does: "Leave the search, then clear the filters", run: () => adjustView(NO_FILTERS) },
    { key: "?", does: "These keys", run: showHelp },
  ];
}

export function listenForKeys(shortcuts: readonly Shortcut[]): void {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const field = (event.target as Element).closest<HTMLElement>("input, select");
    const leave = event.key === "Escape" ? () => field?.blur() : undefined;
    const run = field ? leave : shortcuts.find(({ key }) => key === event.key)?.run;
    if (!run) return;
    event.preventDefault();
    run();
  });
}

export function helpDialog(shortcuts: readonly Shortcut[]): HTMLDialogElement {
  const list = shortcuts.flatMap(({ key, does }) => [
    element("dt", "", element("kbd", "", key)),
    element("dd", "", does),
  ]);
  const close = element("button", { onclick: () => dialog.close() }, "Close");
  const dialog = element("dialog", "panel", element("h2", "", "Keys"), element("dl", "", list), close);
  return dialog;
}

function step(direction: 1 | -1): void {
  const heads = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(".card > summary")];
  const next = heads().findIndex((head) => head.parentElement?.contains(document.activeElement)) + direction;
  if (next === heads().length) document.querySelector<HTMLElement>("#changes > .more")?.click();
  const head = heads()[next];
  head?.focus({ preventScroll: true });
  head?.parentElement?.scrollIntoView();
}
