import { MAX_DOCUMENT_SIZE } from "../../support/limits.ts";
import { countLines, errorAt, TOO_LARGE } from "./errors.ts";

// Mirrors go-yaml v2.4.3: scannerc.go.

const SPACES = / */y;
const BLANKS = /[ \t]*/y;
const REST_OF_LINE = /[^\n]*\n?/y;
const EMPTY_LINES = /(?: *\n)*/y;
const ENTRY_INDICATOR = /[-?:](?=\s|$) */y;
const PROPERTIES = /(?:[&!]\S*[ \t]*)*/y;
const VALUE_INDICATOR = /[ \t]*:(?=\s|$)[ \t]*/y;
const PLAIN_END = /[ \t]#|:(?=\s|$)|\n|$/g;
const BLOCK_HEADER = /[|>][-+]?\d?[-+]?/y;
const WHITESPACE = /[ \t\n]*/y;
const STARTS_PLAIN = /[^\s,[\]{}:?#&!*"']/;
const QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'/;
const REST_OF_PLAIN = /(?:[^\s,[\]{}:]|:(?!\s)|\s+(?![\s#,[\]{}]|:\s))*/;
const FLOW_TOKEN = new RegExp(
  `${QUOTED.source}|${STARTS_PLAIN.source}${REST_OF_PLAIN.source}|[&*][\\w-]*|!\\S*|[^]`,
  "y",
);
const TAB = "a tab cannot indent; use spaces";

/**
 * Rewrites what go-yaml accepts and YAML 1.2 does not, keeping every line's number: flow collections and quoted scalars
 * that continue at any indentation, `\'`, a comment with no space before it, `*alias:` as a key, `[a:]`, `[-]`,
 * a `|` below its key and not indented.
 * It also refuses the tabs that only go-yaml refuses. Few documents need this pass.
 */
export function toYaml12(text: string): string {
  return new Rewriter(text).run();
}

class Rewriter {
  private readonly text: string;
  private output = "";
  private copied = 0;
  private at = 0;
  /** The column of the innermost block collection. */
  private parent = -1;
  private awaitsValue = false;

  constructor(text: string) {
    this.text = text;
  }

  run(): string {
    while (this.at < this.text.length) this.line();
    return this.output + this.text.slice(this.copied);
  }

  private line(): void {
    const lineStart = this.at;
    this.take(SPACES);
    for (let column = this.at - lineStart; this.take(ENTRY_INDICATOR); column = this.at - lineStart) {
      this.openEntry(column);
    }
    this.refuseTab();
    for (;;) {
      const column = this.at - lineStart;
      this.takeSpaced(PROPERTIES);
      const first = this.text[this.at] ?? "\n";
      if (first === "|" || first === ">") return this.blockScalar(column);
      if (first === "#" || first === "\n") break;
      this.awaitsValue = false;
      const isPlain = !"\"'[{*".includes(first);
      if (isPlain) this.skipPlain();
      else this.flowNode();
      if (this.takeSpaced(VALUE_INDICATOR)) this.openEntry(column);
      else if (isPlain && this.text[this.at] === "\n") return this.plainContinuation();
      else break;
    }
    this.separateComment();
    this.take(REST_OF_LINE);
  }

  private openEntry(column: number): void {
    this.parent = column;
    this.awaitsValue = true;
  }

  private skipPlain(): void {
    PLAIN_END.lastIndex = this.at;
    this.at = PLAIN_END.exec(this.text)?.index ?? this.text.length;
  }

  private plainContinuation(): void {
    this.take(REST_OF_LINE);
    while (this.enterLine(this.parent + 1)) {
      this.take(BLANKS);
      if (this.take(REST_OF_LINE).includes("#")) return;
    }
  }

  private blockScalar(column: number): void {
    if (this.awaitsValue && column === this.parent) this.replace(this.at, " ");
    this.awaitsValue = false;
    const stated = Number(this.take(BLOCK_HEADER).replace(/\D/g, ""));
    this.separateComment();
    this.take(REST_OF_LINE);
    let indent = Math.max(this.parent, 0) + stated;
    if (!stated) {
      this.take(EMPTY_LINES);
      const found = this.take(SPACES).length;
      this.refuseTab();
      this.at -= found;
      indent = Math.max(found, this.parent + 1, 1);
    }
    while (this.enterLine(indent)) this.take(REST_OF_LINE);
  }

  /** Moves past empty lines, and tells whether the next is indented this far. */
  private enterLine(indent: number): boolean {
    this.take(EMPTY_LINES);
    const found = this.take(SPACES).length;
    this.at -= found;
    return found >= indent && this.at < this.text.length;
  }

  private flowNode(): void {
    let depth = 0;
    do {
      const start = this.at;
      const first = this.text[start] ?? "";
      if (first === "[" || first === "{") depth++;
      else if (first === "]" || first === "}") depth--;
      const token = this.flowToken(first);
      const growth = countLines(token, 0, token.length) * (this.parent + 1);
      if (this.output.length + growth > MAX_DOCUMENT_SIZE) throw errorAt(this.text, start, TOO_LARGE);
      this.replace(start, growth === 0 ? token : token.replaceAll("\n", `\n${" ".repeat(this.parent + 1)}`));
    } while (depth > 0 && this.at < this.text.length);
  }

  /** Moves past one token, and gives its new spelling. */
  private flowToken(first: string): string {
    if (first === "#") return ` ${this.take(REST_OF_LINE)}`;
    const token = this.take(FLOW_TOKEN);
    if (first === '"') return token.replace(/\\[^]/g, (escape) => (escape === "\\'" ? "'" : escape));
    if (first === "*" || first === ":" || first === "?") return `${token} `;
    if (first === "\t") return " ";
    if (!STARTS_PLAIN.test(first)) return token;
    const space = this.take(WHITESPACE);
    const tabIndent = /\n( *)\t/.exec(token + space)?.[1]?.length ?? Infinity;
    if (tabIndent <= this.parent) throw errorAt(this.text, this.at, TAB);
    this.at -= space.length;
    return space === "" && /^(?:-|.*:)$/.test(token) ? JSON.stringify(token) : token;
  }

  private separateComment(): void {
    if (this.text[this.at] === "#" && /\S/.test(this.text[this.at - 1] ?? "")) this.replace(this.at, " ");
  }

  private refuseTab(): void {
    if (this.text[this.at] === "\t") throw errorAt(this.text, this.at, TAB);
  }

  /** Replaces the text from `start` to the current position. */
  private replace(start: number, replacement: string): void {
    this.output += this.text.slice(this.copied, start) + replacement;
    this.copied = this.at;
  }

  /** js-yaml refuses a tab before a flow collection. */
  private takeSpaced(pattern: RegExp): string {
    const taken = this.take(pattern);
    if (taken.includes("\t")) this.replace(this.at - taken.length, taken.replaceAll("\t", " "));
    return taken;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const taken = pattern.exec(this.text)?.[0] ?? "";
    this.at += taken.length;
    return taken;
  }
}
