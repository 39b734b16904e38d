import { spend } from "../limits.ts";
import { fn, type Functions } from "../signature.ts";

// Mirrors sprig v3.3.0: functions.go.
// Mirrors xstrings v1.5.0: convert.go.

type WordKind = "connector" | "punctuation" | "capitals" | "letters" | "number" | "other";

const CONNECTOR = /[-_\p{White_Space}]/u;
// Chinese characters have no case, and sprig sets them apart from the letters around them.
const SMALL = String.raw`(?:(?![\p{Lu}\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}])\p{L})`;
const WORD = new RegExp(
  [
    String.raw`(?<connector>${CONNECTOR.source}+)`,
    String.raw`(?<punctuation>\p{P}+)`,
    String.raw`(?<capitals>\p{Lu}${SMALL}+|\p{Lu}+(?!${SMALL}))`,
    String.raw`(?<letters>${SMALL}+)`,
    String.raw`(?<number>\p{N}+)`,
    String.raw`(?<other>(?:(?!${SMALL})[^\p{Lu}\p{N}\p{P}\p{White_Space}])+)`,
  ].join("|"),
  "gu",
);

export function caseFunctions(): Functions {
  return {
    upper: fn(["string"], toUpper),
    lower: fn(["string"], toLower),
    title: fn(["string"], (text) => text.replace(/(?<=^|[^\w\x80-\u{10ffff}]|\p{White_Space})[^]/gu, toUpper)),
    untitle: fn(["string"], (text) => text.replace(/(?<=^|\p{White_Space})[^]/gu, toLower)),
    swapcase: fn(["string"], (text) =>
      text.replace(/\p{L}/gu, (letter) => (/\p{Ll}/u.test(letter) ? toUpper(letter) : toLower(letter))),
    ),
    snakecase: fn(["string"], (text) => joinWords(text, "_")),
    kebabcase: fn(["string"], (text) => joinWords(text, "-")),
    camelcase: fn(["string"], toPascalCase),
  };
}

// Go maps each character to one character, whatever stands beside it: `ß` stays, and there is no final sigma.
export function toLower(text: string): string {
  return text.replace(/[A-Z]+|[^\0-\x7f]/gu, (part) => (part === "İ" ? "i" : part.toLowerCase()));
}

function toUpper(text: string): string {
  return text.replace(/[a-z]+|[^\0-\x7f]/gu, (part) => {
    const upper = part.toUpperCase();
    return upper.length === part.length ? upper : part;
  });
}

/** One connector goes before each word but the first; a word's opening run of capitals keeps only its first. */
function toPascalCase(text: string): string {
  // A text of nothing but connectors comes back with its last one doubled.
  if (!/[^-_\p{White_Space}]/u.test(text)) return text + text.slice(-1);
  let isFirst = true;
  return text.replace(/([-_\p{White_Space}]*)([^-_\p{White_Space}]+|$)/gu, (all, lead: string, word: string) => {
    if (!word) return all;
    const kept = isFirst ? lead : lead.slice(0, -1);
    isFirst = false;
    const [start = ""] = /^(?:\p{Lu}+|[^])/u.exec(word) ?? [];
    const [first = "", ...capitals] = start;
    return kept + toUpper(first) + toLower(capitals.join("")) + word.slice(start.length);
  });
}

function joinWords(text: string, connector: string): string {
  spend(text.length * 4);
  const words = [...text.matchAll(WORD)].map((match) => {
    const kind = Object.keys(match.groups ?? {}).find((name) => match.groups?.[name]) as WordKind;
    return { kind, text: match[0] };
  });
  let output = "";
  // A number with letters after it is one word, as in `http_2xx`; a bare one stays with the word before: `http2`.
  let inNumber = false;
  for (const [index, { kind, text: word }] of words.entries()) {
    const previous = words[index - 1]?.kind ?? "connector";
    const isAfterSeparator = previous === "connector" || previous === "punctuation";
    const isSeparator = kind === "connector" || kind === "punctuation";
    const continuesNumber: boolean = inNumber && (kind === "letters" || kind === "number");
    const isBareNumber: boolean = kind === "number" && words[index + 1]?.kind !== "letters";
    if (!isAfterSeparator && !isSeparator && !continuesNumber && !isBareNumber) output += connector;
    inNumber = continuesNumber || (kind === "number" && (isAfterSeparator || !isBareNumber));
    output += kind === "connector" ? connector.repeat(word.length) : toLower(word);
  }
  return output;
}
