import { hex } from "../bytes.ts";

// Mirrors Go 1.26: src/strconv/quote.go.

const NAMED = new Map(
  Object.entries({ "\x07": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v" }),
);

/** Go's `%q`. */
export function quoteString(text: string, options: { quote?: string; asciiOnly?: boolean } = {}): string {
  const { quote = '"', asciiOnly = false } = options;
  const escaped = text.replace(/["'\\]|[^ -~]/gu, (character) => {
    if (character === quote || character === "\\") return `\\${character}`;
    const code = character.codePointAt(0) ?? 0;
    if (isPrintable(character) && (code < 0x80 || !asciiOnly)) return character;
    if (NAMED.has(character)) return `\\${NAMED.get(character)}`;
    if (code < 0x80 || /\p{Cs}/u.test(character)) return `\\x${hex(code & 0xff, 2)}`;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return quote + escaped + quote;
}

export function isPrintable(character: string): boolean {
  return /[ \p{L}\p{M}\p{N}\p{P}\p{S}]/u.test(character);
}
