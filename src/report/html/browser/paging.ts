import { element } from "./element.ts";

interface Paging<T> {
  readonly into: HTMLElement;
  readonly items: readonly T[];
  readonly size: number;
  readonly draw: (item: T) => HTMLElement;
}

/** Draws the first items of a long list, and gives the button that draws more. It hides once all are drawn. */
export function drawInPages<T>({ into, items, size, draw }: Paging<T>): HTMLButtonElement {
  let drawn = 0;
  const more = element("button", {
    className: "more",
    onclick: () => drawPage(Math.max(size, Math.min(drawn, 10 * size))),
  });
  function drawPage(count: number): void {
    const added = items.slice(drawn, (drawn += count)).map(draw);
    for (const each of added) into.append(each);
    // A hidden button would lose the focus, and the next Tab would start from the top of the page.
    if (drawn >= items.length && document.activeElement === more && added[0]) focusInPlace(added[0]);
    more.hidden = drawn >= items.length;
    more.textContent = `Show more (${(items.length - drawn).toLocaleString("en")} left)`;
  }
  drawPage(size);
  return more;
}

/** Moves the keyboard's focus to any element, without scrolling. */
export function focusInPlace(target: HTMLElement): void {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}
