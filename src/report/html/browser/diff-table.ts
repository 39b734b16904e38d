import { compareWords, type DiffBlock, type DiffLine, type Word } from "./diff-rows.ts";
import { type Child, element } from "./element.ts";
import { drawInPages } from "./paging.ts";

const BLOCKS_AT_FIRST = 100;
/** A longer edit is cut into blocks of one line a side, so that it can be drawn in pages. */
const LONG_EDIT = 100;

type Edit = Extract<DiffBlock, { type: "edit" }>;
type Side = "before" | "after";

export interface DiffStyle {
  /** False for hunks that many objects share, each on other lines. */
  readonly numbered: boolean;
  /** Draws every line at once. Otherwise lines are made only when shown: a CRD has thousands. */
  readonly complete?: boolean;
  /** The line at head to mark. */
  readonly marked?: number;
}

/** A diff whose elements serve both layouts, side by side and one column: diff.css places them. */
export function diffTable(blocks: readonly DiffBlock[], { numbered, complete, marked }: DiffStyle): HTMLElement {
  function line({ number }: DiffLine, side: Side, code: HTMLElement, isEdited = false): HTMLElement {
    const classes = [
      "line",
      side === "before" ? "left" : "right",
      isEdited && side,
      side === "after" && number === marked && "marked",
    ];
    return element(
      "div",
      classes.filter(Boolean).join(" "),
      numbered && element("span", "number", String(number)),
      code,
    );
  }
  function draw(block: DiffBlock): HTMLElement {
    if (block.type === "hunk") return element("div", "hunk", block.text || "⋯");
    const lines = (["before", "after"] as const).flatMap((side) =>
      block.type === "same"
        ? line(block[side], side, element("span", "code", block[side].text))
        : block[side].map((own, index) =>
            line(own, side, element(side === "before" ? "del" : "ins", "code", words(block, side, index)), true),
          ),
    );
    return element("div", block.type, lines);
  }
  const items = blocks.filter((block, index) => index > 0 || block.type !== "hunk" || block.text).flatMap(inPieces);
  const isOneSided = (side: Side): boolean =>
    blocks.every((block) => block.type === "hunk" || (block.type === "edit" && block[side].length === 0));
  const into = element("div", isOneSided("before") || isOneSided("after") ? "diff unified" : "diff");
  return element("div", "", into, drawInPages({ into, items, size: complete ? Infinity : BLOCKS_AT_FIRST, draw }));
}

function inPieces(block: DiffBlock): DiffBlock[] {
  if (block.type !== "edit") return [block];
  const length = Math.max(block.before.length, block.after.length);
  if (length <= LONG_EDIT) return [block];
  return Array.from({ length }, (_, at) => ({
    ...block,
    before: block.before.slice(at, at + 1),
    after: block.after.slice(at, at + 1),
  }));
}

function words(block: Edit, side: Side, index: number): Child[] {
  const [before, after] = [block.before[index], block.after[index]];
  const compared: Word[] | undefined = before && after && compareWords(before.text, after.text)?.[side];
  return (
    compared?.map(({ text, differs }) => (differs ? element("mark", "", text) : text)) ?? [block[side][index]?.text]
  );
}
