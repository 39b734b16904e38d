import { escapeRegExp } from "./regexp.ts";

/** A name of this length may be two edits away from the one that was meant. A shorter one, only one. */
const LONG_NAME = 10;
/** Shorter names are one edit apart too often by chance. */
const SHORTEST_NAME = 5;

/** The candidate that a name is most likely a misspelling of. Names that differ only in digits are siblings, not typos. */
export function nearMissOf(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length < SHORTEST_NAME) return undefined;
  const most = name.length < LONG_NAME ? 1 : 2;
  const withoutDigits = (text: string): string => text.replace(/\d+/g, "");
  return [...candidates]
    .filter((other) => Math.abs(other.length - name.length) <= most && withoutDigits(other) !== withoutDigits(name))
    .map((other) => ({ other, edits: editDistance(name.toLowerCase(), other.toLowerCase()) }))
    .filter(({ edits }) => edits <= most)
    .sort((a, b) => a.edits - b.edits)[0]?.other;
}

/** How many characters must be added, removed, replaced or swapped with their neighbour to turn one text into the other. */
function editDistance(a: string, b: string): number {
  let twoBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const isSwapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replaced = previous[j - 1]! + Number(a[i - 1] !== b[j - 1]);
      row.push(Math.min(previous[j]! + 1, row[j - 1]! + 1, replaced, isSwapped ? twoBack[j - 2]! + 1 : Infinity));
    }
    [twoBack, previous] = [previous, row];
  }
  return previous[b.length]!;
}

/** The source of a pattern for the texts that are one edit away from a name, and for the name itself. */
export function withinOneEdit(name: string): string {
  const variants = [...name].flatMap((character, index) => {
    const [before, after] = [name.slice(0, index), name.slice(index + 1)].map(escapeRegExp);
    const swapped = escapeRegExp(name.charAt(index + 1) + character + name.slice(index + 2));
    return [`${before}\\S?${after}`, `${before}\\S${escapeRegExp(character)}${after}`, `${before}${swapped}`];
  });
  return `(?:${variants.join("|")}|${escapeRegExp(name)}\\S)`;
}
