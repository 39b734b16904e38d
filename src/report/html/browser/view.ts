const KEYS = ["q", "env", "kind", "change", "app", "object", "layout", "unchanged"] as const;

/** What the reader has chosen to see; "" is no choice. It lives in the address, so every view is a link. */
export type PageView = Readonly<Record<(typeof KEYS)[number], string>>;

export const NO_FILTERS = { q: "", env: "", kind: "", change: "", app: "", object: "" } as const;

export function currentView(): PageView {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, parameters.get(key) ?? ""])) as PageView;
}

export function linkTo(changes: Partial<PageView>): string {
  const chosen = Object.entries({ ...currentView(), ...changes }).filter(([, value]) => value !== "");
  return `#${new URLSearchParams(chosen).toString().replaceAll("%2F", "/")}`;
}

/** Changes the view without adding to the history, as typing would otherwise do for each letter. */
export function adjustView(changes: Partial<PageView>): void {
  location.replace(linkTo(changes));
}

export function toggleLayout(): void {
  adjustView({ layout: currentView().layout ? "" : "unified" });
}

export function toggleTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}
