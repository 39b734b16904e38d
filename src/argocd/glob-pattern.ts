import { NotEvaluatedError } from "../support/errors.ts";
import { MAX_GLOB_DEPTH } from "../support/limits.ts";

/** What every glob dialect is parsed into. */
export type GlobPattern = readonly GlobNode[];

export type GlobNode =
  | { readonly type: "text"; readonly text: string }
  /** One character. */
  | { readonly type: "one"; readonly accepts: (codePoint: number) => boolean }
  /** Any run of characters that holds no separator. */
  | { readonly type: "run"; readonly separator: string | undefined }
  | { readonly type: "choice"; readonly options: readonly GlobPattern[] };

export const ANYTHING: GlobNode = { type: "run", separator: undefined };

/**
 * Whether the pattern covers the whole text. It follows every possible position at once instead of backtracking,
 * so a pattern from a pull request costs at most its length times the text's.
 */
export function matchesPattern(pattern: GlobPattern, text: string): boolean {
  return advance(pattern, text, [0]).at(-1) === text.length;
}

export function anyCharacter(separator: string | undefined): GlobNode {
  const refused = separator?.codePointAt(0);
  return { type: "one", accepts: (codePoint) => codePoint !== refused };
}

/** A character inside one of the inclusive ranges or, negated, outside them all. */
export function characterClass(
  ranges: readonly (readonly [string, string])[],
  options: { negated: boolean },
): GlobNode {
  const bounds = ranges.map(([low, high]) => [low.codePointAt(0) ?? 0, high.codePointAt(0) ?? 0] as const);
  return {
    type: "one",
    accepts: (codePoint) => bounds.some(([low, high]) => low <= codePoint && codePoint <= high) !== options.negated,
  };
}

/** Adds literal text to a pattern that is being parsed. */
export function appendText(nodes: GlobNode[], text: string): void {
  const last = nodes.at(-1);
  if (last?.type === "text") nodes[nodes.length - 1] = { type: "text", text: last.text + text };
  else nodes.push({ type: "text", text });
}

/**
 * Throws a NotEvaluatedError for braces nested too deeply. Argo CD has no such limit, so treating the glob as
 * malformed could wrongly empty an ApplicationSet or lift an AppProject's denial.
 */
export function checkBraceDepth(depth: number): void {
  if (depth <= MAX_GLOB_DEPTH) return;
  throw new NotEvaluatedError(`A glob passes the limit of ${MAX_GLOB_DEPTH} levels of braces.`, {
    reason: "limit",
    remedy: "Write its alternatives side by side, as in {a,b,c}.",
  });
}

/** The offsets in the text at which the pattern can end, from those at which it starts. Both are ascending. */
function advance(pattern: GlobPattern, text: string, starts: readonly number[]): readonly number[] {
  let positions = starts;
  for (const node of pattern) {
    if (positions.length === 0) break;
    positions = step(node, text, positions);
  }
  return positions;
}

function step(node: GlobNode, text: string, starts: readonly number[]): number[] {
  if (node.type === "choice") {
    const reached = new Set(node.options.flatMap((option) => advance(option, text, starts)));
    return [...reached].sort((a, b) => a - b);
  }
  const ends: number[] = [];
  for (const start of starts) {
    if (node.type === "text") {
      if (text.startsWith(node.text, start)) ends.push(start + node.text.length);
    } else if (node.type === "one") {
      const codePoint = text.codePointAt(start);
      if (codePoint !== undefined && node.accepts(codePoint)) ends.push(start + widthOf(codePoint));
    } else if (start > (ends.at(-1) ?? -1)) {
      const stop = node.separator === undefined ? -1 : text.indexOf(node.separator, start);
      const last = stop < 0 ? text.length : stop;
      for (let end = start; end <= last; end += widthOf(text.codePointAt(end) ?? 0)) ends.push(end);
    }
  }
  return ends;
}

function widthOf(codePoint: number): number {
  return codePoint > 0xffff ? 2 : 1;
}
