import { MAX_LINE_EDITS } from "../support/limits.ts";
import { lineChanges, positionsAfter } from "../support/line-diff.ts";

export interface LineHunk {
  /** As in a unified diff: `-3,7 +3,8`. */
  readonly range: string;
  /** The YAML or JSON keys that enclose its first change, going by indentation. */
  readonly within: string;
  /** Each starts with `-`, `+` or a space. */
  readonly lines: string[];
}

/** The stretches in which two texts differ, each with this many lines around it. */
export function lineHunks(before: readonly string[], after: readonly string[], context: number): LineHunk[] {
  return hunksIn(signedLines(before, after), context);
}

/** The same, for lines that are signed already. */
export function hunksIn(lines: readonly string[], context: number): LineHunk[] {
  const outline = openOutline();
  const hunks: LineHunk[] = [];
  const passed = { lines: 0, before: 0, after: 0 };
  const advanceTo = (end: number): void => {
    for (; passed.lines < end; passed.lines++) {
      const line = lines[passed.lines] as string;
      if (!line.startsWith("+")) passed.before++;
      if (!line.startsWith("-")) passed.after++;
      outline.read(line.slice(1));
    }
  };
  for (const { first, last } of changedStretches(lines, context)) {
    const [start, end] = [Math.max(0, first - context), Math.min(lines.length, last + 1 + context)];
    advanceTo(start);
    const from = { ...passed };
    advanceTo(first);
    const within = outline.around((lines[first] as string).slice(1));
    advanceTo(end);
    const span = (side: "before" | "after"): string =>
      `${from[side] + Math.sign(passed[side] - from[side])},${passed[side] - from[side]}`;
    hunks.push({ range: `-${span("before")} +${span("after")}`, within, lines: lines.slice(start, end) });
  }
  return hunks;
}

function changedStretches(lines: readonly string[], context: number): { first: number; last: number }[] {
  const stretches: { first: number; last: number }[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.startsWith(" ")) continue;
    const open = stretches.at(-1);
    if (open && index - open.last <= 2 * context + 1) open.last = index;
    else stretches.push({ first: index, last: index });
  }
  return stretches;
}

/** Every line of both texts, each after `-`, `+` or a space. */
export function signedLines(before: readonly string[], after: readonly string[]): string[] {
  const lines: string[] = [];
  let next = 0;
  partnersOf(before, after).forEach((partner, index) => {
    while (next < partner) lines.push(`+${after[next++]}`);
    lines.push(`${partner === GONE ? "-" : " "}${before[index]}`);
    if (partner !== GONE) next++;
  });
  while (next < after.length) lines.push(`+${after[next++]}`);
  return lines;
}

const GONE = -1;

/** For each line before, its index after, or GONE. */
function partnersOf(before: readonly string[], after: readonly string[]): Int32Array {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const middle = (lines: readonly string[]): string[] => lines.slice(head, lines.length - tail);
  const inMiddle = align(middle(before), middle(after));
  return new Int32Array(before.length).map((_, index) => {
    if (index < head) return index;
    const partner = inMiddle[index - head];
    if (partner === undefined) return index + after.length - before.length;
    return partner === GONE ? GONE : head + partner;
  });
}

/** Myers' search is quadratic in the edits, so lines that only one side has are set aside first, and it is capped. */
function align(before: readonly string[], after: readonly string[]): Int32Array {
  // Numbers compare faster than lines with a long indentation in common.
  const numbers = new Map<string, number>();
  const numberOf = (line: string): number => numbers.get(line) ?? numbers.set(line, numbers.size).size - 1;
  const [was, is] = [before.map(numberOf), after.map(numberOf)];
  const shared = (own: readonly number[], other: ReadonlySet<number>): number[] =>
    own.map((_, index) => index).filter((index) => other.has(own[index] as number));
  const [left, right] = [shared(was, new Set(is)), shared(is, new Set(was))];
  const [leftLines, rightLines] = [left.map((i) => was[i] as number), right.map((j) => is[j] as number)];
  const changes = lineChanges(leftLines, rightLines, MAX_LINE_EDITS);
  const positions = changes ? positionsAfter(changes, left.length, () => undefined) : [];
  const partners = new Int32Array(before.length).fill(GONE);
  positions.forEach((j, i) => {
    if (j !== undefined) partners[left[i] as number] = right[j] as number;
  });
  return partners;
}

const OPENS_BLOCK = /^[ -]*"?([\w./-]{1,80})"?:(?: *| [|>{[][-+\d]*)$/;
/** How such a line can end. */
const MAY_OPEN_BLOCK = ": |>{[-+0123456789";
const NAMES_ITEM = /^ *- (?:name|alert|record|job_name): "?([\w./:-]{1,80})"?$/;

function openOutline(): { read(line: string): void; around(line: string): string } {
  const open: { depth: number; label: string }[] = [];
  // A list item lies half a level below its key, since YAML lets both start in one column.
  const depthOf = (line: string): number => {
    const indent = line.search(/\S/);
    return indent + (line[indent] === "-" && /^ *- /.test(line) ? 0.5 : 0);
  };
  return {
    read(line) {
      const depth = depthOf(line);
      if (depth < 0) return;
      while ((open.at(-1)?.depth ?? -1) >= depth) open.pop();
      const item = Number.isInteger(depth) ? undefined : NAMES_ITEM.exec(line)?.[1];
      const key = MAY_OPEN_BLOCK.includes(line.at(-1) ?? "") ? OPENS_BLOCK.exec(line)?.[1] : undefined;
      if (item) open.push({ depth, label: `[${item}]` });
      else if (key) open.push({ depth: line.search(/[^ -]/), label: `.${key}` });
    },
    around(line) {
      const depth = line.trim() ? depthOf(line) : Infinity;
      const labels = open.filter((entry) => entry.depth < depth).map(({ label }) => label);
      return labels.join("").replace(/^\./, "");
    },
  };
}
