import { errorAt } from "./errors.ts";

const SPACES = / */y;
const BLANKS = /[ \t]*/y;
const REST_OF_LINE = /[^\n]*\n?/y;
const EMPTY_LINES = /(?: *\n)*/y;
const ENTRY_INDICATOR = /[-?:](?=\s|$) */y;
const PROPERTIES = /(?:[&!]\S*[ \t]*)*/y;
const VALUE_INDICATOR = /[ \t]*:(?=\s|$)[ \t]*/y;
const ALIAS = /\*[\w-]*/y;
const PLAIN_END = /[ \t]#|:(?=\s|$)|\n|$/g;
const BLOCK_HEADER = /[|>][-+]?(\d?)[-+]?/y;
const QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'/y;
const FLOW_PLAIN = /[^\s,[\]{}:?#&!*"'](?:[^\s,[\]{}:]|:(?!\s)|\s+(?![\s#,[\]{}]|:\s))*/y;

/**
 * Rewrites what go-yaml accepts and YAML 1.2 does not, keeping every line's number: flow collections and quoted scalars
 * that continue at any indentation, `\'`, a comment with no space before it, `*alias:` as a key, `[a:]`.
 * It also refuses the tabs that only go-yaml refuses. Few documents need this pass.
 */
export function respell(text: string): string {
  return new Respeller(text).run();
}

class Respeller {
  private readonly text: string;
  private output = "";
  private copied = 0;
  private at = 0;
  /** The column of the innermost block collection. */
  private parent = -1;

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
      this.parent = column;
    }
    this.refuseTab();
    for (;;) {
      const column = this.at - lineStart;
      this.take(PROPERTIES);
      const first = this.text[this.at] ?? "\n";
      if (first === "|" || first === ">") return this.blockScalar();
      if (first === "#" || first === "\n") break;
      const isPlain = !"\"'[{*".includes(first);
      if (isPlain) this.skipPlain();
      else this.flowNode();
      if (this.take(VALUE_INDICATOR)) this.parent = column;
      else if (isPlain && this.text[this.at] === "\n") return this.plainContinuation();
      else break;
    }
    this.separateComment();
    this.take(REST_OF_LINE);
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

  private blockScalar(): void {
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
      if (this.take(QUOTED)) {
        if (first === '"') this.replace(start, (token) => this.indented(withoutEscapedApostrophes(token)));
        else this.replace(start, (token) => this.indented(token));
      } else if (this.take(ALIAS)) {
        if (this.text[this.at] === ":") this.replace(start, (token) => `${token} `);
      } else if (this.take(FLOW_PLAIN)) {
        const isOpenKey = /^[^\n]*:$/.test(this.text.slice(start, this.at));
        this.replace(start, (token) => (isOpenKey ? JSON.stringify(token) : this.indented(token)));
      } else if (first === "#") {
        this.take(REST_OF_LINE);
        this.replace(start, (token) => this.indented(` ${token}`));
      } else {
        this.at++;
        if (first === "[" || first === "{") depth++;
        else if (first === "]" || first === "}") depth--;
        else if (first === "\n") this.replace(start, (token) => this.indented(token));
        else if (first === ":" || first === "?") this.replace(start, (token) => `${token} `);
        else if (first === "&" || first === "!") this.take(first === "&" ? /[\w-]*/y : /\S*/y);
      }
    } while (depth > 0 && this.at < this.text.length);
  }

  private indented(token: string): string {
    return token.replaceAll("\n", `\n${" ".repeat(this.parent + 1)}`);
  }

  private separateComment(): void {
    if (this.text[this.at] === "#") this.replace(this.at, () => " ");
  }

  private refuseTab(): void {
    if (this.text[this.at] === "\t") throw errorAt(this.text, this.at, "a tab cannot indent; use spaces");
  }

  /** Replaces the text from `start` to the current position. */
  private replace(start: number, rewrite: (token: string) => string): void {
    this.output += this.text.slice(this.copied, start) + rewrite(this.text.slice(start, this.at));
    this.copied = this.at;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const taken = pattern.exec(this.text)?.[0] ?? "";
    this.at += taken.length;
    return taken;
  }
}

function withoutEscapedApostrophes(token: string): string {
  return token.replace(/\\[^]/g, (escape) => (escape === "\\'" ? "'" : escape));
}
