export type Child = Node | string | false | undefined;

/** Makes an element. Strings become text nodes, so nothing in a plan can become markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> | string,
  ...children: (Child | readonly Child[])[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? properties && { className: properties } : properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

/** Lines that stay closed until asked for. */
export function foldedList(summary: string, lines: readonly string[]): HTMLElement {
  return element("details", "muted", element("summary", "", summary), element("pre", "", lines.join("\n")));
}
