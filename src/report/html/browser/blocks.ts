import type { Block, Inline, Line } from "../../document/blocks.ts";
import { type Child, element } from "./element.ts";

/** Draws blocks of the comment, as the Markdown and terminal reports print them. */
export function drawBlocks(blocks: readonly Block[]): HTMLElement[] {
  return blocks.map((block) => {
    switch (block.type) {
      case "title":
      case "heading":
        return element("h3", "", drawLine(block.line));
      case "paragraph":
      case "footer":
        return element("p", "", drawLine(block.line));
      case "diff":
        return element("pre", "", block.lines.join("\n"));
      case "details":
        return element("details", "", element("summary", "", drawLine(block.summary)), drawBlocks(block.blocks));
      case "list": {
        const items = block.items.map(({ lines, verbatim }) =>
          element(
            "li",
            "",
            lines.map((line) => element("p", "", drawLine(line))),
            verbatim && element("pre", "", verbatim),
          ),
        );
        return element("ul", "", items);
      }
      case "table":
        return drawTable(block);
    }
  });
}

/** Each cell repeats its column's name, for a narrow window, where the cells of a row stand below each other. */
function drawTable({ header, rows }: Extract<Block, { type: "table" }>): HTMLElement {
  const cell = (line: Line, column: number): HTMLElement => {
    const content = drawLine(line).filter(Boolean);
    return element(
      "td",
      "",
      content.length > 0 && [element("span", "label", header[column]), element("span", "", content)],
    );
  };
  const head = element(
    "tr",
    "",
    header.map((name) => element("th", { scope: "col" }, name)),
  );
  const body = rows.map((cells) => element("tr", "", cells.map(cell)));
  return element("div", "panel scroller", element("table", "", element("thead", "", head), element("tbody", "", body)));
}

function drawLine(line: Line): Child[] {
  return line.flatMap(drawInline);
}

function drawInline(part: Inline): Child | Child[] {
  if (typeof part === "string") return part;
  if ("code" in part) return element("code", "", part.code);
  if ("prose" in part)
    return part.prose.split("`").map((text, index) => (index % 2 ? element("code", "", text) : text));
  if ("strong" in part) return element("strong", part.tone ?? "", part.strong);
  return "link" in part && element("a", { href: part.url, rel: "noreferrer" }, part.link);
}
