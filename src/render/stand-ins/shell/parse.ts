// Parses the part of the POSIX shell's language that plugins' commands are commonly written in.

import { unsupported } from "../unsupported.ts";

export type WordPart = { readonly isQuoted: boolean } & (
  | { readonly text: string }
  /** `$NAME`, or with an operator, `${NAME:-operand}` and `${NAME:+operand}`. */
  | { readonly variable: string; readonly operator?: string; readonly operand?: Word }
  /** `$(script)`, or as a file, `<(script)`. */
  | { readonly script: Script; readonly isFile: boolean }
);
export type Word = readonly WordPart[];

export interface SimpleCommand {
  readonly words: readonly Word[];
  readonly redirects: readonly { readonly operator: string; readonly target: Word }[];
}

export type ShellCommand =
  | SimpleCommand
  | { readonly condition: Script; readonly ifTrue: Script; readonly ifFalse: Script }
  | { readonly loopVariable: string; readonly items: readonly Word[]; readonly body: Script };

/** Pipelines, each with the operator that joins it to the one before. */
export type Script = readonly { readonly after: string; readonly pipeline: readonly ShellCommand[] }[];

interface Cursor {
  rest: string;
}

const BLANK = /^(?:[ \t\r]|\\\n|#.*)*/;
const BLANK_LINES = /^(?:[\s;]|\\\n|#.*)*/;
const END_OF_BLOCK = /^(?:$|\)|(?:then|elif|else|fi|do|done)(?![^\s;|&)]))/;

export function parseScript(text: string): Script {
  const cursor = { rest: text };
  const script = scriptAt(cursor);
  expect(cursor, /^$/);
  return script;
}

function take(cursor: Cursor, pattern: RegExp): string | undefined {
  const match = pattern.exec(cursor.rest)?.[0];
  cursor.rest = cursor.rest.slice(match?.length);
  return match;
}

function expect(cursor: Cursor, pattern: RegExp): string {
  const match = take(cursor, pattern);
  if (match === undefined) throw unsupported("shell syntax that wetdiff does not follow");
  return match;
}

function scriptAt(cursor: Cursor): Script {
  const script: Script[number][] = [];
  for (let after = ";"; take(cursor, BLANK_LINES) !== undefined && !END_OF_BLOCK.test(cursor.rest);) {
    const pipeline = [commandAt(cursor)];
    while (take(cursor, /^[ \t]*\|(?!\|)\s*/)) pipeline.push(commandAt(cursor));
    script.push({ after, pipeline });
    after = take(cursor, /^[ \t]*(?:&&|\|\|)/)?.trim() ?? ";";
  }
  return script;
}

function commandAt(cursor: Cursor): ShellCommand {
  if (take(cursor, /^if\s/)) return ifAt(cursor);
  if (!take(cursor, /^for\s+/)) return simpleCommandAt(cursor);
  const loopVariable = expect(cursor, /^\w+/);
  expect(cursor, /^\s+in\s/);
  const items = simpleCommandAt(cursor).words;
  expect(cursor, /^[\s;]*do\s/);
  const body = scriptAt(cursor);
  expect(cursor, /^done/);
  return { loopVariable, items, body };
}

function ifAt(cursor: Cursor): ShellCommand {
  const condition = scriptAt(cursor);
  expect(cursor, /^then/);
  const ifTrue = scriptAt(cursor);
  if (take(cursor, /^elif/)) return { condition, ifTrue, ifFalse: [{ after: ";", pipeline: [ifAt(cursor)] }] };
  const ifFalse = take(cursor, /^else/) ? scriptAt(cursor) : [];
  expect(cursor, /^fi/);
  return { condition, ifTrue, ifFalse };
}

function simpleCommandAt(cursor: Cursor): SimpleCommand {
  const words: Word[] = [];
  const redirects: SimpleCommand["redirects"][number][] = [];
  for (take(cursor, BLANK); !/^(?:$|[\n;|)]|&&)/.test(cursor.rest); take(cursor, BLANK)) {
    const operator = take(cursor, /^(?:[12&]?>[>&]?|<(?![(<]))[ \t]*/)?.trim();
    const word = wordAt(cursor, /^[^\s;|&()<>"'$\\`]+/);
    if (word.length === 0) throw unsupported("shell syntax that wetdiff does not follow");
    if (operator) redirects.push({ operator: operator.replace(/^1/, ""), target: word });
    else words.push(word);
  }
  if (words.length + redirects.length === 0) throw unsupported("shell syntax that wetdiff does not follow");
  return { words, redirects };
}

/** `plain` matches the text that stands for itself here. */
function wordAt(cursor: Cursor, plain: RegExp, isQuoted = false): Word {
  const parts: WordPart[] = [];
  for (let next = partsAt(cursor, plain, isQuoted); next; next = partsAt(cursor, plain, isQuoted)) parts.push(...next);
  return parts;
}

function partsAt(cursor: Cursor, plain: RegExp, isQuoted: boolean): Word | undefined {
  const text = take(cursor, plain);
  if (text) return [{ text, isQuoted }];
  const escape = take(cursor, /^\\[^]/);
  if (escape === "\\\n") return [];
  if (escape)
    return [{ text: isQuoted && !/["$\\`]/.test(escape.slice(1)) ? escape : escape.slice(1), isQuoted: true }];
  const opening = take(cursor, isQuoted ? /^\$\(/ : /^[$<]\(/);
  if (opening) {
    const script = scriptAt(cursor);
    expect(cursor, /^\)/);
    return [{ script, isFile: opening === "<(", isQuoted }];
  }
  if (take(cursor, /^\$\{/)) {
    const variable = expect(cursor, /^\w+/);
    const operator = take(cursor, /^:?[-+=?]/);
    const operand = operator ? wordAt(cursor, /^[^}"'$\\`]+/) : undefined;
    expect(cursor, /^\}/);
    return [{ variable, operator, operand, isQuoted }];
  }
  const variable = take(cursor, /^\$[A-Za-z_]\w*/)?.slice(1);
  if (variable) return [{ variable, isQuoted }];
  if (isQuoted) return undefined;
  const literal = take(cursor, /^'[^']*'/);
  if (literal) return [{ text: literal.slice(1, -1), isQuoted: true }];
  if (!take(cursor, /^"/)) return undefined;
  const inside = wordAt(cursor, /^[^"$\\`]+/, true);
  expect(cursor, /^"/);
  return [{ text: "", isQuoted: true }, ...inside];
}
