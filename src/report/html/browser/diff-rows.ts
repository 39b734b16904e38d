import { diffArrays } from "diff";

export interface DiffLine {
  readonly number: number;
  readonly text: string;
}

/** A hunk's heading, a line that stays, or removed lines with those that replace them. */
export type DiffBlock =
  | { readonly type: "hunk"; readonly text: string }
  | { readonly type: "same"; readonly before: DiffLine; readonly after: DiffLine }
  | { readonly type: "edit"; readonly before: DiffLine[]; readonly after: DiffLine[] };

export interface Word {
  readonly text: string;
  readonly differs: boolean;
}

/** Past this many edits two lines have too little in common for marks to help. */
const MOST_WORD_EDITS = 60;

export function parseDiff(diff: string): DiffBlock[] {
  const blocks: DiffBlock[] = [];
  let [before, after] = [1, 1];
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const text = line.slice(1);
    if (line.startsWith(" ")) {
      blocks.push({ type: "same", before: { number: before++, text }, after: { number: after++, text } });
    } else if (line.startsWith("-") || line.startsWith("+")) {
      let edit = blocks.at(-1);
      if (edit?.type !== "edit") blocks.push((edit = { type: "edit", before: [], after: [] }));
      if (line.startsWith("-")) edit.before.push({ number: before++, text });
      else edit.after.push({ number: after++, text });
    } else {
      const range = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?/.exec(line);
      if (range) [before, after] = [Number(range[1]), Number(range[2])];
      blocks.push({ type: "hunk", text: line.slice(range?.[0].length).replace(/^@@ | @@$/g, "") });
    }
  }
  return blocks;
}

/** Each of two lines as words, with those marked that the other lacks. */
export function compareWords(before: string, after: string): { before: Word[]; after: Word[] } | undefined {
  const parts = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: MOST_WORD_EDITS });
  if (!parts?.some((part) => !part.added && !part.removed && /\w/.test(part.value.join("")))) return undefined;
  const side = (other: "added" | "removed"): Word[] =>
    parts
      .filter((part) => !part[other])
      .map((part) => ({ text: part.value.join(""), differs: part.added || part.removed }));
  return { before: side("added"), after: side("removed") };
}

/** A version number counts as one word. */
function wordsOf(text: string): string[] {
  return text.match(/\d+(?:\.\d+)+|[\p{L}\p{N}_]+|\s+|./gsu) ?? [];
}
