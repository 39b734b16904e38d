import type { Block, Item } from "../document/blocks.ts";
import { fenced, inlineMarkdown } from "./inline.ts";

/** Blocks as GitHub's Markdown, each followed by a blank line. One between two lists would space out all their items. */
export function printMarkdown(blocks: readonly Block[]): string {
  const isList = (index: number): boolean => blocks[index]?.type === "list";
  return blocks
    .map((block, index) => printBlock(block) + (isList(index) && isList(index + 1) ? "\n" : "\n\n"))
    .join("");
}

function printBlock(block: Block): string {
  switch (block.type) {
    case "title":
      return `### ${inlineMarkdown(block.line)}`;
    case "heading":
      return `#### ${inlineMarkdown(block.line)}`;
    case "paragraph":
      return inlineMarkdown(block.line);
    case "footer":
      return `<sub>${inlineMarkdown(block.line)}</sub>`;
    case "list":
      return block.items.map(printItem).join("\n");
    case "table": {
      const rows = block.rows.map((cells) => cells.map((cell) => inlineMarkdown(cell, "cell")));
      return [block.header, block.header.map(() => "---"), ...rows]
        .map((cells) => `| ${cells.join(" | ")} |`)
        .join("\n");
    }
    case "diff":
      return fenced(block.lines.join("\n"), "diff");
    case "details":
      return `<details><summary>${inlineMarkdown(block.summary, "html")}</summary>\n\n${printMarkdown(block.blocks)}</details>`;
  }
}

/** A comment breaks lines where its source does, but a job summary does not. */
function printItem({ lines, verbatim }: Item): string {
  const text = `- ${lines.map((line) => inlineMarkdown(line)).join("<br>")}`;
  return verbatim === undefined ? text : `${text}\n${fenced(verbatim, "").replace(/^/gm, "  ")}`;
}
