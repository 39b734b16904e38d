import type { Comparison } from "../model/comparison.ts";
import type { Plan } from "../model/plan.ts";
import { type Block, type Inline, type Line, plainText, type Room, type Tone } from "./document/blocks.ts";
import { checkLayout, type CheckResult } from "./document/check.ts";
import { comparisonLayout } from "./document/comparison.ts";
import { planLayout, type ReportLayout } from "./document/plan.ts";
import { escapeWorkflowCommands, printable } from "./printable.ts";

export interface TextOptions {
  /** Default: false. */
  readonly colour?: boolean;
}

const ALL_ROOM: Room = { items: Infinity, names: 500, lines: Infinity, width: 1000 };
const MARKS: Readonly<Record<Tone, string>> = { bad: "✗", doubtful: "!", good: "✓", quiet: "i" };
const STYLES = { bad: 31, good: 32, doubtful: 33, name: 36, bold: 1, quiet: 2 };
const DIFF_STYLES = new Map<string, Style>([
  ["-", "bad"],
  ["+", "good"],
  ["@", "name"],
]);
/** A longer cell does not widen its column for the other rows. */
const WIDEST_COLUMN = 48;

type Style = keyof typeof STYLES;
type Paint = (text: string, style: Style | undefined) => string;

/** What the comment says, uncut, for a terminal or a log. */
export function renderText(plan: Plan, options: TextOptions = {}): string {
  return print(planLayout(plan), options);
}

export function renderFindingsText(result: CheckResult, options: TextOptions = {}): string {
  return print(checkLayout(result), options);
}

export function renderComparisonText(comparison: Comparison, options: TextOptions = {}): string {
  return print(comparisonLayout(comparison), options);
}

function print(layout: ReportLayout, { colour = false }: TextOptions): string {
  const paint: Paint = (text, style) => (colour && style && text ? `\u001B[${STYLES[style]}m${text}\u001B[0m` : text);
  const blocks = [...layout.above(ALL_ROOM), ...layout.diffs(ALL_ROOM), ...layout.below(ALL_ROOM)];
  // Two harmless texts, side by side, can still spell a runner's command.
  return `${escapeWorkflowCommands(printBlocks(blocks, paint))}\n`;
}

function printBlocks(blocks: readonly Block[], paint: Paint): string {
  const staysClose = (block: Block | undefined, next: Block): boolean =>
    block?.type === "heading" ||
    block?.type === "title" ||
    next.type === "diff" ||
    (block?.type === "list" && next.type === "list");
  return blocks
    .map(
      (block, index) =>
        (index === 0 ? "" : staysClose(blocks[index - 1], block) ? "\n" : "\n\n") + printBlock(block, paint),
    )
    .join("");
}

function printBlock(block: Block, paint: Paint): string {
  const inline = (line: Line): string => line.map((part) => printPart(part, paint)).join("");
  switch (block.type) {
    case "title":
    case "paragraph":
      return inline(block.line);
    case "heading":
      return paint(oneLine(plainText(block.line)), "bold");
    case "footer":
      return paint(oneLine(plainText(block.line)), "quiet");
    case "list":
      return block.items
        .map(({ lines, verbatim }) => {
          const exact =
            verbatim === undefined
              ? []
              : printable(verbatim)
                  .split("\n")
                  .map((line) => `  ${line}`);
          const bullet = lines[0]?.some((part) => typeof part === "object" && "mark" in part) ? "" : "- ";
          return bullet + [...lines.map(inline), ...exact].join("\n  ");
        })
        .join("\n");
    case "table":
      return printTable([block.header.map((strong) => [{ strong }]), ...block.rows], inline);
    case "diff":
      return block.lines.map((line) => `  ${paint(oneLine(line), DIFF_STYLES.get(line.charAt(0)))}`).join("\n");
    case "details":
      return (
        printBlocks([{ type: "paragraph", line: [...block.summary, ":"] }], paint) +
        "\n" +
        printBlocks(block.blocks, paint)
      );
  }
}

function printTable(rows: readonly (readonly Line[])[], inline: (line: Line) => string): string {
  const widthOf = (cell: Line | undefined = []): number => oneLine(plainText(cell)).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, Math.min(widthOf(row[column]), WIDEST_COLUMN)), 0),
  );
  const padded = (cell: Line, column: number): string =>
    inline(cell) + " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return rows.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
}

function printPart(part: Inline, paint: Paint): string {
  if (typeof part === "string") return part;
  if ("mark" in part) return paint(MARKS[part.mark], part.mark);
  const text = oneLine(plainText([part]));
  if ("code" in part) return paint(text, "name");
  return "prose" in part ? text : paint(text, ("tone" in part && part.tone) || "bold");
}

function oneLine(text: string): string {
  return printable(text.replaceAll("\n", " "));
}
