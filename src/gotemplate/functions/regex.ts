import type { RE2JS } from "re2js";
import { sharedCache } from "../../support/shared-cache.ts";
import { fail, withFallback } from "../errors.ts";
import { joinWithin, spend } from "../limits.ts";
import { fn, type Functions } from "../signature.ts";
import { asNil, StringList } from "../values.ts";

// Mirrors sprig v3.3.0: regex.go.
// Mirrors Go 1.26: src/regexp/regexp.go.

interface Match {
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group. */
  readonly groups: readonly string[];
}

let engine: typeof RE2JS | undefined;
const compiled = sharedCache<string, RE2JS>();

/** RE2 has Go's syntax and never backtracks, but it is large, and few templates need it. */
export async function loadRegexEngine(): Promise<void> {
  engine ??= (await import("re2js")).RE2JS;
}

export function regexFunctions(): Functions {
  const find = fn(["string", "string"], (pattern, text) => findMatches(pattern, text, 1)[0]?.groups[0] ?? "");
  const findAll = fn(["string", "string", "int"], (pattern, text, count) => {
    const found = StringList.from(findMatches(pattern, text, count), ({ groups }) => groups[0] ?? "");
    return found.length ? found : asNil(found);
  });
  const replaceAll = fn(["string", "string", "string"], (pattern, text, replacement) =>
    replace(pattern, text, (match) => expand(replacement, match, compile(pattern).namedGroups())),
  );
  const replaceAllLiteral = fn(["string", "string", "string"], (pattern, text, replacement) =>
    replace(pattern, text, () => replacement),
  );
  const splitAt = fn(["string", "string", "int"], split);
  return {
    // Alone among these, it takes a broken pattern for one that does not match.
    regexMatch: fn(["string", "string"], (pattern, text) =>
      withFallback(
        () => isMatch(pattern, text),
        () => false,
      ),
    ),
    mustRegexMatch: fn(["string", "string"], isMatch),
    regexFind: find,
    mustRegexFind: find,
    regexFindAll: findAll,
    mustRegexFindAll: findAll,
    regexReplaceAll: replaceAll,
    mustRegexReplaceAll: replaceAll,
    regexReplaceAllLiteral: replaceAllLiteral,
    mustRegexReplaceAllLiteral: replaceAllLiteral,
    regexSplit: splitAt,
    mustRegexSplit: splitAt,
    regexQuoteMeta: fn(["string"], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
  };
}

function compile(pattern: string): RE2JS {
  if (!engine) throw new Error("await loadFunctionsFor(text) before executing a template with regular expressions");
  const known = compiled.get(pattern);
  if (known) return known;
  // Compiling can take quadratic time, and cannot be interrupted.
  spend(pattern.length ** 2 / 64);
  try {
    const regex = engine.compile(pattern);
    compiled.set(pattern, regex);
    return regex;
  } catch (error) {
    return fail(error instanceof Error ? error.message : String(error));
  }
}

function isMatch(pattern: string, text: string): boolean {
  return findMatches(pattern, text, 1).length > 0;
}

/** All of them if `count` is negative. As in Go, an empty match right after another match is none. */
function findMatches(pattern: string, text: string, count: number): Match[] {
  const regex = compile(pattern);
  spend((text.length * regex.programSize()) / 64);
  const matcher = regex.matcher(text);
  const matches: Match[] = [];
  for (let from = 0; matches.length !== count && from <= text.length && matcher.find(from);) {
    spend(8);
    const [start, end] = [matcher.start(), matcher.end()];
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    if (end === matches.at(-1)?.end) continue;
    const groups = Array.from({ length: regex.groupCount() + 1 }, (_, group) => matcher.group(group) ?? "");
    matches.push({ start, end, groups });
  }
  return matches;
}

function replace(pattern: string, text: string, replacementOf: (match: Match) => string): string {
  const matches = findMatches(pattern, text, -1);
  const parts = matches.map((match, i) => text.slice(matches[i - 1]?.end ?? 0, match.start) + replacementOf(match));
  return joinWithin(parts, "") + text.slice(matches.at(-1)?.end ?? 0);
}

/** A name runs as far as it can, so `$1x` is the group "1x", which is empty, and not `${1}x`. */
function expand(replacement: string, { groups }: Match, names: Readonly<Record<string, number>>): string {
  spend(replacement.length / 16);
  return replacement.replace(
    /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu,
    (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === undefined) return "$";
      return groups[/^(?:0|[1-9]\d*)$/.test(name) ? Number(name) : Number(names[name])] ?? "";
    },
  );
}

function split(pattern: string, text: string, count: number): string[] {
  const matches = findMatches(pattern, text, count);
  if (count === 0) return asNil(new StringList());
  if (pattern && !text) return StringList.of("");
  const cuts = matches.filter(({ end }) => end > 0).slice(0, count > 0 ? count - 1 : undefined);
  const parts = StringList.from(cuts, ({ start }, index) => text.slice(cuts[index - 1]?.end ?? 0, start));
  if ((cuts.at(-1)?.start ?? 0) < text.length) parts.push(text.slice(cuts.at(-1)?.end ?? 0));
  return parts;
}
