import type { Inline, Line } from "../document/blocks.ts";
import { clipped } from "../document/phrases.ts";
import { printable } from "../printable.ts";

const MARKS = { bad: "❌", doubtful: "⚠️", good: "✅", quiet: "ℹ️" };

/** Longer than any name or path that Kubernetes or git allows in practice. */
const LONGEST_CODE = 500;

/** A word that GitHub can only show as it is: no markup, mention, reference, emoji or link. */
const PLAIN_WORD = /^[("']*(?:[\p{L}][\p{L}'’-]*|\d{1,6}(?:[,.]\d+)*%?)?[)"'.,;:?…]*$/u;

/** Where a line stands: a table's cell ends at a pipe, and inside an HTML tag Markdown is not read. */
export type Setting = "text" | "cell" | "html";

export function inlineMarkdown(line: Line, setting: Setting = "text"): string {
  return line.map((part) => partOf(part, setting)).join("");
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

function partOf(part: Inline, setting: Setting): string {
  if (typeof part === "string") return part;
  if ("code" in part) return code(clipped(part.code, LONGEST_CODE), setting);
  if ("prose" in part) return prose(part.prose, setting);
  if ("mark" in part) return MARKS[part.mark];
  if ("strong" in part) return setting === "html" ? `<b>${part.strong}</b>` : `**${part.strong}**`;
  return `[${part.link}](${part.url.replace(/[\s()<>\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}

function code(raw: string, setting: Setting): string {
  const text = printable(raw.replace(/[\n\t]/g, " ")).trim() || '""';
  if (setting === "html") return `<code>${text.replace(/[&<>`]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</code>`;
  // Parsers disagree on a backslash before an escaped pipe, so none is left there.
  const safe = setting === "cell" ? text.replaceAll("\\|", "\\ |").replaceAll("|", "\\|") : text;
  const ticks = backticksFor(safe, 1);
  return ticks.length > 1 ? `${ticks} ${safe} ${ticks}` : `\`${safe}\``;
}

/** Plain words stay prose, and all others become code, where nothing is live. */
function prose(text: string, setting: Setting): string {
  const words = text.match(/(?:`[^`\n]+`|\S)+/g) ?? [];
  return words.map((word) => (PLAIN_WORD.test(word) ? word : wordAsCode(word, setting))).join(" ");
}

function wordAsCode(word: string, setting: Setting): string {
  const opening = /^\(?/.exec(word)?.[0] ?? "";
  const closing = /[)]?[.,;:]?$/.exec(word.slice(-2))?.[0] ?? "";
  const core = word.slice(opening.length, word.length - closing.length);
  const isBalanced = !/[()]/.test(core);
  if (!isBalanced) return code(word, setting);
  return opening + code(/^(["`])(.+)\1$/.exec(core)?.[2] ?? core, setting) + closing;
}
