const MOST_LISTED = 8;

/** Such as "1 object", or "1,200 objects". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Such as "a, b and c", or "a, b and 12 more". A lone further item is named, since counting it saves nothing. */
export function listed(items: readonly string[], most = MOST_LISTED): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}
