// The blocks that a report is built from, before it is printed as Markdown or for a terminal.
// A bare string is printed unescaped, so it must be wetdiff's own wording. A plan's text goes in `code` or `prose`.

export type Tone = "bad" | "doubtful" | "good" | "quiet";

export type Inline =
  | string
  /** A name or a value. */
  | { readonly code: string }
  /** Sentences from a plan, in which backticks may mark code. */
  | { readonly prose: string }
  | { readonly strong: string; readonly tone?: Tone }
  | { readonly link: string; readonly url: string }
  /** A symbol that draws the eye. */
  | { readonly mark: Tone };

export type Line = readonly Inline[];

export interface Item {
  readonly lines: readonly Line[];
  /** Text to be read or copied exactly. */
  readonly verbatim?: string;
}

export type Block =
  | { readonly type: "title" | "heading" | "paragraph" | "footer"; readonly line: Line }
  | { readonly type: "list"; readonly items: readonly Item[] }
  | { readonly type: "table"; readonly header: readonly string[]; readonly rows: readonly (readonly Line[])[] }
  | { readonly type: "diff"; readonly lines: readonly string[] }
  /** Collapsed, where the medium can. */
  | { readonly type: "details"; readonly summary: Line; readonly blocks: readonly Block[] };

/** Size limits for the parts of a report. They are tightened until it fits. */
export interface Room {
  /** Entries of one list or table. */
  readonly items: number;
  /** Names in one enumeration. */
  readonly names: number;
  /** Lines of one object's change, or of one message. */
  readonly lines: number;
  /** Characters of one line. */
  readonly width: number;
}

export const AMPLE_ROOM: Room = { items: 1000, names: 500, lines: 2000, width: 400 };

export function plainText(line: Line): string {
  const textOf = (part: Inline): string => {
    if (typeof part === "string") return part;
    if ("code" in part) return part.code;
    if ("prose" in part) return part.prose;
    if ("strong" in part) return part.strong;
    return "link" in part ? part.link : "";
  };
  return line.map(textOf).join("");
}

/** Nothing when there is nothing to put under the heading. */
export function section(heading: string, blocks: readonly Block[]): Block[] {
  return blocks.length > 0 ? [{ type: "heading", line: [heading] }, ...blocks] : [];
}

export function details(summary: Line, blocks: readonly Block[]): Block[] {
  return blocks.length > 0 ? [{ type: "details", summary, blocks }] : [];
}

export function bullets(lines: readonly Line[]): Block[] {
  return itemList(lines.map((line) => ({ lines: [line] })));
}

export function itemList(items: readonly Item[]): Block[] {
  return items.length > 0 ? [{ type: "list", items }] : [];
}
