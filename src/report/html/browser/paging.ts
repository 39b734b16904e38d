import { element } from "./element.ts";

interface Paging<T> {
  readonly into: HTMLElement;
  readonly items: readonly T[];
  readonly size: number;
  readonly draw: (item: T) => Node;
}

/** Draws the first items of a long list, and gives the button that draws more. It hides once all are drawn. */
export function drawInPages<T>({ into, items, size, draw }: Paging<T>): HTMLButtonElement {
  let drawn = 0;
  const more = element("button", {
    className: "more",
    onclick: () => drawPage(Math.max(size, Math.min(drawn, 10 * size))),
  });
  function drawPage(count: number): void {
    into.append(...items.slice(drawn, (drawn += count)).map(draw));
    more.hidden = drawn >= items.length;
    more.textContent = `Show more (${(items.length - drawn).toLocaleString("en")} left)`;
  }
  drawPage(size);
  return more;
}
