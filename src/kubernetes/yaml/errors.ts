import { RefusedError } from "../../support/errors.ts";
import { MAX_DOCUMENT_DEPTH, MAX_DOCUMENT_SIZE } from "../../support/limits.ts";

export const TOO_DEEP = `nesting passes the limit of ${MAX_DOCUMENT_DEPTH} levels`;
export const TOO_LARGE = `the document passes the limit of ${MAX_DOCUMENT_SIZE / 2 ** 20} MiB, aliases included`;

export class YamlError extends RefusedError {
  readonly reason: string;
  declare readonly line: number;

  constructor(reason: string, line: number) {
    super(`invalid YAML at line ${line}: ${reason}`, { line });
    this.reason = reason;
  }
}

export function errorAt(text: string, position: number, reason: string): YamlError {
  return new YamlError(reason, 1 + countLines(text, 0, Math.min(position, text.length - 1)));
}

/** The line breaks from `start` up to `end`. */
export function countLines(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = text.indexOf("\n", start); at !== -1 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
