import { fenced } from "./markdown/inline.ts";
import { printable } from "./printable.ts";

/** A report of plain lines, in which any text may be a user's. Markdown gets it as one block of code. */
export function plainReport(lines: readonly string[], { markdown }: { markdown: boolean }): string {
  const text = lines.map((line) => printable(line.replaceAll("\n", " "))).join("\n");
  return markdown ? fenced(text, "text") : text;
}

/** Rows with their columns lined up. */
export function columns(rows: readonly (readonly string[])[], indent = ""): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map(
    (row) =>
      indent +
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
  );
}
