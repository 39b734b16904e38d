// The strict lexer, for templates that are run or rewritten. It refuses what Go refuses; scanner.ts is the tolerant one.
// Mirrors Go 1.26: src/text/template/parse/lex.go.

import { fail, locateError } from "./errors.ts";

export interface Token {
  readonly type: TokenType;
  readonly text: string;
  readonly start: number;
  /** Whether white space stands before it. */
  readonly spaced: boolean;
}

type TokenType = "text" | "open" | "close" | "end of file" | (typeof ACTION_TOKENS)[number][0];

const NUMBER = String.raw`(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP][+-]?[\d_]*)?|0[oObB][\d_]*|[\d_]*(?:\.[\d_]*)?(?:[eE][+-]?[\d_]*)?)i?`;
const ACTION_TOKENS = [
  ["number", new RegExp(String.raw`(?=[+\-\d]|\.\d)[+-]?${NUMBER}(?:[+-]${NUMBER})?`, "y")],
  ["field", /\.[\p{L}\p{Nd}_]+/uy],
  ["dot", /\./y],
  ["variable", /\$[\p{L}\p{Nd}_]*/uy],
  ["word", /[\p{L}\p{Nd}_]+/uy],
  ["symbol", /:=|[=|(),]/y],
  ["string", /"(?:[^"\\\n]|\\[^\n])*"|`[^`]*`/y],
  ["character", /'(?:[^'\\\n]|\\[^\n])*'/y],
] as const;
const SPACE = /[ \t\r\n]*/y;
const TRIMMING_OPEN = /\{\{-[ \t\r\n]/y;
const COMMENT = /\/\*[^]*?\*\//y;
const COMMENT_CLOSE = /(?:[ \t\r\n]-)?\}\}/y;
const AFTER_NAME = /[ \t\r\n.,|:()]|\}\}|$/y;
const AFTER_NUMBER = /(?![\p{L}\p{Nd}_])/uy;

/** Splits a template into text and the tokens of its actions. Comments go, and so does what `{{-` and `-}}` trim. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;

  function peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    return pattern.exec(text)?.[0];
  }

  function take(pattern: RegExp): string {
    const found = peek(pattern) ?? "";
    at += found.length;
    return found;
  }

  function readText(): void {
    const start = at;
    const open = text.indexOf("{{", at);
    let end = (at = open < 0 ? text.length : open);
    if (peek(TRIMMING_OPEN)) while (end > start && " \t\r\n".includes(text.charAt(end - 1))) end--;
    if (end > start) tokens.push({ type: "text", text: text.slice(start, end), start, spaced: false });
  }

  function readComment(): string {
    if (!take(COMMENT)) fail("unclosed comment", "parse");
    return take(COMMENT_CLOSE) || fail("comment ends before closing delimiter", "parse");
  }

  function readAction(): string {
    tokens.push({ type: "open", text: "{{", start: at, spaced: false });
    for (;;) {
      const spaced = take(SPACE) !== "";
      const start = at;
      const close = take(spaced ? /-?\}\}/y : /\}\}/y);
      const type = close ? "close" : readToken();
      tokens.push({ type, text: text.slice(start, at), start, spaced });
      if (close) return close;
    }
  }

  function readToken(): TokenType {
    for (const [type, pattern] of ACTION_TOKENS) {
      const found = take(pattern);
      if (!found) continue;
      if (type === "number" && peek(AFTER_NUMBER) === undefined) fail(`bad number syntax: "${found}"`, "parse");
      const isName = type === "field" || type === "dot" || type === "variable" || type === "word";
      if (isName && peek(AFTER_NAME) === undefined) fail(`bad character '${text[at]}' after ${found}`, "parse");
      return type;
    }
    if (at === text.length) fail("unclosed action", "parse");
    const isQuote = "\"'`".includes(text.charAt(at));
    return fail(isQuote ? "unterminated quoted string" : `unexpected "${text[at]}" in action`, "parse");
  }

  try {
    for (readText(); at < text.length; readText()) {
      if (!take(TRIMMING_OPEN)) at += "{{".length;
      const close = text.startsWith("/*", at) ? readComment() : readAction();
      if (close.includes("-")) take(SPACE);
    }
  } catch (error) {
    throw locateError(error, { text, offset: at });
  }
  tokens.push({ type: "end of file", text: "", start: at, spaced: false });
  return tokens;
}
