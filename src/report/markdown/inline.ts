import type { Inline, Line } from "../document/blocks.ts";
import { clipped } from "../document/phrases.ts";
import { printable } from "../printable.ts";

const MARKS = { bad: "❌", doubtful: "⚠️", good: "✅", quiet: "ℹ️" };

/** Longer than any name or path that Kubernetes or git allows in practice. */
const LONGEST_CODE = 500;

/** A word that GitHub can only show as it is: no markup, mention, reference, emoji or link. */
const PLAIN_WORD = /^[("']*(?:[\p{L}][\p{L}'’-]*|\d{1,6}(?:[,.]\d+)*%?)?[)"'.,;:?…]*$/u;

/** Where a line stands: a table's cell ends at a pipe, and inside an HTML tag Markdown is not read. */
export type MarkdownContext = "text" | "cell" | "html";

export function inlineMarkdown(line: Line, context: MarkdownContext = "text"): string {
  return line.map((part) => partOf(part, context)).join("");
}

export function fenced(raw: string, language: string): string {
  const text = printable(raw);
  const fence = backticksFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** A run of backticks that nothing in this text can close. */
function backticksFor(text: string, least: number): string {
  let longest = least - 1;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return "`".repeat(longest + 1);
}

function partOf(part: Inline, context: MarkdownContext): string {
  if (typeof part === "string") return part;
  if ("code" in part) return code(clipped(part.code, LONGEST_CODE), context);
  if ("prose" in part) return prose(part.prose, context);
  if ("mark" in part) return MARKS[part.mark];
  if ("strong" in part) return context === "html" ? `<b>${part.strong}</b>` : `**${part.strong}**`;
  return `[${part.link}](${part.url.replace(/[\s()<>\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}

function code(raw: string, context: MarkdownContext): string {
  const text = printable(raw.replace(/[\n\t]/g, " ")).trim() || '""';
  if (context === "html") return `<code>${text.replace(/[&<>`]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</code>`;
  // Parsers disagree on a backslash before an escaped pipe, so none is left there.
  const safe = context === "cell" ? text.replaceAll("\\|", "\\ |").replaceAll("|", "\\|") : text;
  const ticks = backticksFor(safe, 1);
  return ticks.length > 1 ? `${ticks} ${safe} ${ticks}` : `\`${safe}\``;
}

/** Plain words stay as they are. All others become code, in which GitHub reads no markup, mention or link. */
function prose(text: string, context: MarkdownContext): string {
  const words = text.match(/(?:`[^`\n]+`|\S)+/g) ?? [];
  return words.map((word) => (PLAIN_WORD.test(word) ? word : wordAsCode(word, context))).join(" ");
}

function wordAsCode(word: string, context: MarkdownContext): string {
  const opening = /^\(?/.exec(word)?.[0] ?? "";
  const closing = /[)]?[.,;:?]?$/.exec(word.slice(-2))?.[0] ?? "";
  const core = word.slice(opening.length, word.length - closing.length);
  const isBalanced = !/[()]/.test(core);
  if (!isBalanced) return code(word, context);
  return opening + code(/^(["`])(.+)\1$/.exec(core)?.[2] ?? core, context) + closing;
}
