import { compareWords, type DiffBlock, type DiffLine, type Word } from "./diff-rows.ts";
import { element } from "./element.ts";
import { drawInPages } from "./paging.ts";

const ROWS_AT_FIRST = 120;

type Row = () => HTMLElement;
type Side = "before" | "after";

/** A diff side by side, or in one column. Rows are made only when shown: a CRD has thousands. */
export function diffTable(blocks: readonly DiffBlock[], layout: "split" | "unified"): HTMLElement {
  const rows = blocks.flatMap((block, index) => {
    if (block.type === "hunk")
      return index === 0 && !block.text ? [] : [() => element("div", "hunk", block.text || "⋯")];
    return layout === "split" ? splitRows(block) : unifiedRows(block);
  });
  const into = element("div", `diff ${layout}`);
  return element("div", "", into, drawInPages({ into, items: rows, size: ROWS_AT_FIRST, draw: (row) => row() }));
}

function splitRows(block: Exclude<DiffBlock, { type: "hunk" }>): Row[] {
  if (block.type === "same") {
    return [
      () => row([block.before, block.after].flatMap((line) => [number(line), element("span", "code", line.text)])),
    ];
  }
  return Array.from({ length: Math.max(block.before.length, block.after.length) }, (_, index) => () => {
    const cells = (side: Side): HTMLElement[] => [number(block[side][index], side), edited(block, side, index)];
    return row([...cells("before"), ...cells("after")]);
  });
}

function unifiedRows(block: Exclude<DiffBlock, { type: "hunk" }>): Row[] {
  if (block.type === "same") {
    return [() => row([number(block.before), number(block.after), element("span", "code", block.after.text)])];
  }
  const numbers = (line: DiffLine, side: Side): HTMLElement[] =>
    side === "before" ? [number(line, side), element("span", side)] : [element("span", side), number(line, side)];
  return (["before", "after"] as const).flatMap((side) =>
    block[side].map((line, index) => () => row([...numbers(line, side), edited(block, side, index)])),
  );
}

function row(cells: readonly HTMLElement[]): HTMLElement {
  return element("div", "line", cells);
}

function number(line: DiffLine | undefined, side = ""): HTMLElement {
  return line ? element("span", `number ${side}`, String(line.number)) : element("span", "gap");
}

function edited(block: Extract<DiffBlock, { type: "edit" }>, side: Side, index: number): HTMLElement {
  const [line, before, after] = [block[side][index], block.before[index], block.after[index]];
  if (!line) return element("span", "gap");
  const words: Word[] = (before && after && compareWords(before.text, after.text)?.[side]) ?? [
    { text: line.text, differs: false },
  ];
  const content = words.map(({ text, differs }) => (differs ? element("mark", "", text) : text));
  return element(side === "before" ? "del" : "ins", `code ${side}`, content);
}
