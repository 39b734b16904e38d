import { currentView, linkTo, type PageView, replaceView } from "./view.ts";

/** What one entry of the browser's history shows. Its elements keep their folds, and what "Show more" added. */
interface Screen {
  readonly link: string;
  readonly nodes: readonly Node[];
  top: number;
  focused?: HTMLElement;
}

interface Screens {
  readonly into: HTMLElement;
  readonly draw: (view: PageView) => Node[];
  /** Called for every view, once it is on the page. */
  readonly onShown: (view: PageView, isNew: boolean) => void;
}

/** Shows the view that the address names, from now on. Back and Forward bring a screen back as it was left. */
export function followAddress({ into, draw, onShown }: Screens): void {
  const screens = new Map<unknown, Screen>();
  let current: Screen | undefined;

  function show(): void {
    if (current) current.top = scrollY;
    const known = screens.get(history.state);
    const isNew = known?.link !== linkTo({});
    // After a reload the entries still have their ids, so a counter would repeat them.
    if (!known) history.replaceState(Math.random(), "");
    if (current && !currentView().layout && isUnified()) replaceView({ layout: "unified" });
    const view = currentView();
    document.body.classList.toggle("unified", view.layout !== "");

    const screen = known && !isNew ? known : { link: linkTo({}), nodes: draw(view), top: 0 };
    screens.set(history.state, screen);
    if (screen !== current) into.replaceChildren(...screen.nodes);
    if (screen !== current && !isNew) {
      screen.focused?.focus({ preventScroll: true });
      scrollTo(0, screen.top);
    }
    current = screen;
    onShown(view, isNew);
  }

  history.scrollRestoration = "manual";
  into.addEventListener("focusin", ({ target }) => current && (current.focused = target as HTMLElement));
  addEventListener("hashchange", show);
  show();
}

/** Side by side, or one column. Only the style changes, and the line at the top of the window stays there. */
export function toggleLayout(): void {
  const top = document.querySelector(".toolbar")?.getBoundingClientRect().bottom ?? 0;
  const marks = [...document.querySelectorAll("h2, .card > summary, .diff > *")];
  const anchor = marks.find((mark) => mark.getBoundingClientRect().bottom > Math.max(top, 0));
  const before = anchor?.getBoundingClientRect().top ?? 0;
  replaceView({ layout: document.body.classList.toggle("unified") ? "unified" : "" });
  scrollBy(0, (anchor?.getBoundingClientRect().top ?? 0) - before);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

function isUnified(): boolean {
  return document.body.classList.contains("unified");
}
