import { NotEvaluatedError } from "../support/errors.ts";

// On some unusual patterns, Argo CD's glob libraries give answers that follow from their optimisations and from no rule.
// We refuse to guess there. The patterns were found by comparing with gobwas/glob v0.2.3 and doublestar v4.10.0.

const NON_ASCII = /[^\0-\x7f]/;
const ONE_LIST = /^\{[^{}]*\}$/;
const BRACES = /\{([^{}]*)\}/g;

/** `matches` is the answer by the glob's documented meaning. */
export function assertPredictableGobwas(pattern: string, text: string, matches: boolean): void {
  const lists = alternativesIn(pattern);
  const hasInside = (wildcard: string): boolean =>
    !ONE_LIST.test(pattern) && lists.flat().some((option) => option.includes(wildcard));
  // It counts bytes in some places and characters in others.
  const countsCharacters = /[?[]/.test(pattern) || (lists.length > 0 && NON_ASCII.test(pattern));
  const mayMiss = matches && (hasInside("*") || lists.some(leavesEmptyAlternative));
  const isOdd = pattern.includes("***") || hasInside("?") || lists.flat().includes("");
  if (isOdd || mayMiss || (countsCharacters && NON_ASCII.test(text))) throw unpredictable(pattern, text);
}

export function assertPredictableDoublestar(pattern: string, path: string): void {
  const options = alternativesIn(pattern).flat();
  const joinsStars = (besideBraces: string, edge: RegExp): boolean =>
    pattern.includes(besideBraces) && options.some((option) => edge.test(option));
  const isOdd =
    /\*\*\*|\*\*\/$|\}\*\*/.test(pattern) ||
    (!ONE_LIST.test(pattern) && options.some((option) => /^\*\*|\*\*$/.test(option))) ||
    joinsStars("*{", /^(?:\*|$)/) ||
    joinsStars("}*", /(?:\*|^)$/) ||
    joinsStars("}{", /^\*|\*$|^$/) ||
    joinsStars("}/**", /\*$|^$/) ||
    pattern === `${path}*/**`;
  if (isOdd) throw unpredictable(pattern, path);
}

function alternativesIn(pattern: string): string[][] {
  return [...pattern.matchAll(BRACES)].map(([, list = ""]) => list.split(","));
}

/** gobwas takes out the start and the end that all alternatives share, and mishandles one that is then empty. */
function leavesEmptyAlternative(options: readonly string[]): boolean {
  const lists = options.map((option) => option.match(/\*\*|[*?]|\[[^\]]*\]|[^*?[]+/g) ?? []);
  const shortest = lists.reduce((a, b) => (b.length < a.length ? b : a));
  const shared = (at: (list: readonly string[], index: number) => string | undefined): number => {
    const index = shortest.findIndex((_, each) => lists.some((list) => at(list, each) !== at(shortest, each)));
    return index === -1 ? shortest.length : index;
  };
  const isRepeated = new Set(options).size === 1 && shortest.length > 0;
  return !isRepeated && shared((list, at) => list[at]) + shared((list, at) => list.at(-1 - at)) >= shortest.length;
}

function unpredictable(pattern: string, text: string): NotEvaluatedError {
  return new NotEvaluatedError(`wetdiff cannot tell whether Argo CD matches ${text} with the glob ${pattern}.`, {
    reason: "limit",
    remedy:
      "Write it as one list of whole alternatives, as in {a/*.yaml,b/*.yaml}, with none that is empty or part of another, and with no ***.",
  });
}
