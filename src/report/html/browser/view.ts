const KEYS = ["q", "env", "kind", "change", "app", "object", "line", "layout"] as const;

/** What the reader has chosen to see; "" is no choice. It lives in the address, so every view is a link. */
export type PageView = Readonly<Record<(typeof KEYS)[number], string>>;

export const NO_FILTERS = { q: "", env: "", kind: "", change: "", app: "", object: "", line: "" } as const;

export function currentView(): PageView {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, parameters.get(key) ?? ""])) as PageView;
}

export function isFiltered(view: PageView): boolean {
  return Object.keys(NO_FILTERS).some((key) => view[key as keyof PageView] !== "");
}

/** Links leave out the layout, which may be switched after they are drawn. */
export function linkTo(changes: Partial<PageView>): string {
  return addressOf({ ...currentView(), ...changes, layout: "" });
}

/** Changes the view without adding to the history, as typing would otherwise do for each letter. */
export function adjustView(changes: Partial<PageView>): void {
  replaceView(changes);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Changes only the address. Nothing is drawn anew. */
export function replaceView(changes: Partial<PageView>): void {
  history.replaceState(history.state, "", addressOf({ ...currentView(), ...changes }));
}

export function toggleTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** Never a bare "#", which would scroll to the top. */
function addressOf(view: PageView): string {
  const chosen = Object.entries(view).filter(([, value]) => value !== "");
  return `#${new URLSearchParams(chosen).toString().replaceAll("%2F", "/") || "all"}`;
}
