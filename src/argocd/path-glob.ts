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
import { assertPredictableDoublestar } from "./glob-quirks.ts";

// Mirrors Go 1.26: src/path/match.go.
// Mirrors doublestar v4.10.0: match.go.

/** How the dialects of shell-like globs differ. */
interface Dialect {
  /** What `*` and `?` stop at. */
  readonly separator: "/" | undefined;
  /** Whether a whole segment `**` stands for any number of directories. */
  readonly globstar: boolean;
  readonly braces: boolean;
  /** Whose rules apply between `[` and `]`. */
  readonly classes: "go" | "doublestar" | "git";
}

const DIALECTS = {
  path: { separator: "/", globstar: false, braces: false, classes: "go" },
  doublestar: { separator: "/", globstar: true, braces: true, classes: "doublestar" },
  wildmatch: { separator: undefined, globstar: false, braces: false, classes: "git" },
  wildmatchByName: { separator: "/", globstar: true, braces: false, classes: "git" },
} satisfies Record<string, Dialect>;

/** Each pair of characters is a range. */
const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: "09AZaz",
    alpha: "AZaz",
    blank: "  \t\t",
    cntrl: "\0\x1f\x7f\x7f",
    digit: "09",
    graph: "!~",
    lower: "az",
    print: " ~",
    punct: "!/:@[`{~",
    space: "  \t\r",
    upper: "AZ",
    xdigit: "09AFaf",
  }),
);

const SLASH: GlobNode = { type: "text", text: "/" };
const compiled = sharedCache<string, GlobPattern | undefined>();

/** Go's `path.Match`: `*` and `?` stop at `/`, `[^a]` negates and `[!a]` does not. A malformed pattern matches nothing. */
export function matchesPath(pattern: string, path: string): boolean {
  return matches("path", pattern, path);
}

/** doublestar: as `matchesPath`, with `**` for any number of directories, `{a,b}` and `[!a]`. */
export function matchesDoublestar(pattern: string, path: string): boolean {
  return matches("doublestar", pattern, path);
}

/** For a pattern that Argo CD itself matches. Throws a NotEvaluatedError where its answer cannot be predicted. */
export function matchesArgoDoublestar(pattern: string, path: string): boolean {
  assertPredictableDoublestar(pattern, path);
  return matchesDoublestar(pattern, path);
}

/** git's wildmatch. `*` crosses `/`, except `byName`, as under `:(glob)`, where only `**` does. */
export function matchesWildmatch(pattern: string, path: string, options: { byName: boolean }): boolean {
  return matches(options.byName ? "wildmatchByName" : "wildmatch", pattern, path);
}

function matches(dialect: keyof typeof DIALECTS, pattern: string, path: string): boolean {
  const nodes = memoize(compiled, `${dialect}\n${pattern}`, () =>
    parseSequence([...pattern].reverse(), DIALECTS[dialect], { depth: 0, startsSegment: true }),
  );
  return nodes !== undefined && matchesPattern(nodes, path);
}

interface ParsePosition {
  /** How many braces are open. */
  readonly depth: number;
  readonly startsSegment: boolean;
}

/** `rest` holds the unread characters, the next one last. */
function parseSequence(rest: string[], dialect: Dialect, position: ParsePosition): GlobPattern | undefined {
  const { depth } = position;
  checkBraceDepth(depth);
  const endsAt = (next: string | undefined): boolean =>
    next === undefined || (depth > 0 && (next === "," || next === "}"));
  const nodes: GlobNode[] = [];
  let { startsSegment } = position;
  while (!endsAt(rest.at(-1))) {
    let character = rest.pop();
    const isGlobstar = dialect.globstar && startsSegment && character === "*" && rest.at(-1) === "*";
    if (isGlobstar && rest.at(-2) === "/") {
      rest.length -= 2;
      character = "/";
      nodes.push({ type: "choice", options: [[], [ANYTHING, SLASH]] });
    } else if (isGlobstar && endsAt(rest.at(-2))) {
      rest.pop();
      nodes.push(ANYTHING);
    } else if (character === "/" && dialect.classes === "doublestar" && rest.length === 2 && rest.join("") === "**") {
      // To doublestar, a final `/**` covers the directory itself too.
      rest.length = 0;
      nodes.push({ type: "choice", options: [[], [SLASH, ANYTHING]] });
    } else if (character === "*") {
      nodes.push({ type: "run", separator: dialect.separator });
    } else if (character === "?") {
      nodes.push(anyCharacter(dialect.separator));
    } else if (character === "[" || (character === "{" && dialect.braces)) {
      const node =
        character === "[" ? parseClass(rest, dialect) : parseChoice(rest, dialect, { depth: depth + 1, startsSegment });
      if (!node) return undefined;
      nodes.push(node);
    } else {
      if (character === "\\") character = rest.pop();
      if (character === undefined) return undefined;
      appendText(nodes, character);
    }
    startsSegment = character === "/";
  }
  return nodes;
}

function parseChoice(rest: string[], dialect: Dialect, position: ParsePosition): GlobNode | undefined {
  const options: GlobPattern[] = [];
  for (;;) {
    const option = parseSequence(rest, dialect, position);
    if (!option || rest.length === 0) return undefined;
    options.push(option);
    if (rest.pop() === "}") return { type: "choice", options };
  }
}

function parseClass(rest: string[], { classes, separator }: Dialect): GlobNode | undefined {
  const negated = rest.at(-1) === "^" || (rest.at(-1) === "!" && classes !== "go");
  if (negated) rest.pop();
  if (rest.at(-1) === "]" && classes !== "git") return undefined;
  const member = (): string | undefined => {
    const character = rest.pop();
    if (classes === "go" && (character === "-" || character === "]")) return undefined;
    return character === "\\" ? rest.pop() : character;
  };
  const ranges: [string, string][] = [];
  do {
    const named = classes === "git" ? /^\[:(\w+):\]/.exec(rest.slice(-10).reverse().join("")) : null;
    if (named) {
      const bounds = POSIX_CLASSES.get(named[1] ?? "");
      if (!bounds) return undefined;
      for (let at = 0; at < bounds.length; at += 2) ranges.push([bounds.charAt(at), bounds.charAt(at + 1)]);
      rest.length -= named[0].length;
      continue;
    }
    const low = member();
    const isRange = rest.at(-1) === "-" && (classes === "go" || rest.at(-2) !== "]");
    if (isRange) rest.pop();
    const high = isRange ? member() : low;
    if (low === undefined || high === undefined) return undefined;
    ranges.push([low, high]);
    // Only Go treats a backwards range as empty; the others have already tried its first character.
    if (isRange && classes !== "go") ranges.push([low, low]);
  } while (rest.at(-1) !== "]");
  rest.pop();
  if (classes === "git" && separator && negated) ranges.push([separator, separator]);
  return characterClass(ranges, { negated });
}
