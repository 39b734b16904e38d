import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";
import {
  anyCharacter,
  ANYTHING,
  appendText,
  characterClass,
  checkBraceDepth,
  type GlobNode,
  type GlobPattern,
  matchesPattern,
} from "./glob-pattern.ts";
import { assertPredictableGobwas } from "./glob-quirks.ts";

// Mirrors Argo CD v3.5.1: util/glob/glob.go.
// Mirrors gobwas/glob v0.2.3: syntax/lexer/lexer.go, compiler/compiler.go.

const compiled = sharedCache<string, GlobPattern | undefined>();

/**
 * Argo CD's everyday glob, gobwas: `*` crosses `/` unless that is the separator, `**` always does, and `?`, `[a-c]`,
 * `[!a]` and `{a,b}` work. A malformed pattern matches nothing.
 */
export function matchesGlob(pattern: string, text: string, options: { separator?: string } = {}): boolean {
  const { separator } = options;
  const nodes = memoize(compiled, `${separator ?? ""}\n${pattern}`, () =>
    parseSequence([...pattern].reverse(), separator, 0),
  );
  return nodes !== undefined && fitsAssumedLength(nodes, text) && matchesPattern(withOverlap(nodes, text), text);
}

/** For a glob that Argo CD itself matches. Throws a NotEvaluatedError where its answer cannot be predicted. */
export function matchesArgoGlob(pattern: string, text: string, options: { separator?: string } = {}): boolean {
  const matches = matchesGlob(pattern, text, options);
  assertPredictableGobwas(pattern, text, matches);
  return matches;
}

/** gobwas takes `x{a*,b}` to be as long as its last option, and so never matches `xab`. */
function fitsAssumedLength(pattern: GlobPattern, text: string): boolean {
  if (pattern.length < 2 || !pattern.some(({ type }) => type === "choice")) return true;
  const length = assumedLength(pattern);
  return Number.isNaN(length) || length === [...text].length;
}

/** NaN when it varies. */
function assumedLength(pattern: GlobPattern): number {
  return pattern.reduce((sum, node) => {
    if (node.type === "text") return sum + [...node.text].length;
    if (node.type !== "choice") return node.type === "one" ? sum + 1 : NaN;
    const lengths = node.options.map(assumedLength);
    const rest = lengths.slice(lengths.findIndex((length) => !Number.isNaN(length)));
    return rest.every((length) => length === rest[0]) ? sum + (rest[0] ?? NaN) : NaN;
  }, 0);
}

/** gobwas tests `prefix**suffix` at each end of the text separately, so the two may overlap. */
function withOverlap(pattern: GlobPattern, text: string): GlobPattern {
  const [prefix, middle, suffix] = pattern;
  if (pattern.length === 1 && prefix?.type === "choice") {
    return [{ type: "choice", options: prefix.options.map((option) => withOverlap(option, text)) }];
  }
  if (pattern.length !== 3 || prefix?.type !== "text" || middle !== ANYTHING || suffix?.type !== "text") return pattern;
  return text.endsWith(suffix.text) ? [prefix, ANYTHING] : pattern;
}

/** `rest` holds the unread characters, the next one last. */
function parseSequence(rest: string[], separator: string | undefined, depth: number): GlobPattern | undefined {
  checkBraceDepth(depth);
  const nodes: GlobNode[] = [];
  while (rest.length > 0 && !(depth > 0 && (rest.at(-1) === "," || rest.at(-1) === "}"))) {
    const character = rest.pop() ?? "";
    if (character === "*") {
      const doubled = rest.at(-1) === "*" && rest.pop();
      nodes.push(doubled || separator === undefined ? ANYTHING : { type: "run", separator });
    } else if (character === "?") {
      nodes.push(anyCharacter(separator));
    } else if (character === "[" || character === "{") {
      const node = character === "[" ? parseClass(rest) : parseChoice(rest, separator, depth + 1);
      if (!node) return undefined;
      nodes.push(node);
    } else {
      appendText(nodes, character === "\\" ? (rest.pop() ?? "") : character);
    }
  }
  return nodes;
}

/** The end of the pattern closes a brace too. */
function parseChoice(rest: string[], separator: string | undefined, depth: number): GlobNode | undefined {
  const options: GlobPattern[] = [];
  do {
    const option = parseSequence(rest, separator, depth);
    if (!option) return undefined;
    options.push(option);
  } while (rest.pop() === ",");
  return { type: "choice", options };
}

/** A class is one range or a list of characters, never both. */
function parseClass(rest: string[]): GlobNode | undefined {
  const negated = rest.at(-1) === "!";
  if (negated) rest.pop();
  if (rest.at(-1) !== "]" && rest.at(-2) === "-") {
    const [low = "", , high = "", close] = [rest.pop(), rest.pop(), rest.pop(), rest.pop()];
    return close === "]" && low <= high ? characterClass([[low, high]], { negated }) : undefined;
  }
  const members: [string, string][] = [];
  while (rest.length > 0 && rest.at(-1) !== "]") {
    if (rest.at(-1) === "\\") rest.pop();
    const member = rest.pop() ?? "";
    members.push([member, member]);
  }
  return rest.pop() === "]" && members.length > 0 ? characterClass(members, { negated }) : undefined;
}
