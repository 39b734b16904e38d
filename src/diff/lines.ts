import { MAX_LINE_EDITS } from "../support/limits.ts";
import { lineChanges, positionsAfter } from "../support/line-diff.ts";
import { memoize } from "../support/memo.ts";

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
  return hunksIn(alignLines(before, after), context);
}

/** Every line of two texts, in the order of their diff. */
export interface AlignedLines {
  /** For each line, `-`, `+` or a space. */
  readonly signs: readonly string[];
  readonly texts: readonly string[];
}

/** The same, for lines that are aligned already. */
export function hunksIn(lines: AlignedLines, context: number): LineHunk[] {
  const { signs, texts } = lines;
  const outline = openOutline();
  const hunks: LineHunk[] = [];
  const passed = { lines: 0, before: 0, after: 0 };
  const advanceTo = (end: number): void => {
    for (; passed.lines < end; passed.lines++) {
      if (signs[passed.lines] !== "+") passed.before++;
      if (signs[passed.lines] !== "-") passed.after++;
      outline.read(texts[passed.lines] as string);
    }
  };
  for (const { first, last } of changedStretches(signs, context)) {
    const [start, end] = [Math.max(0, first - context), Math.min(signs.length, last + 1 + context)];
    advanceTo(start);
    const from = { ...passed };
    advanceTo(first);
    const within = outline.around(texts[first] as string);
    advanceTo(end);
    const span = (side: "before" | "after"): string =>
      `${from[side] + Math.sign(passed[side] - from[side])},${passed[side] - from[side]}`;
    hunks.push({ range: `-${span("before")} +${span("after")}`, within, lines: signedLines(lines, start, end) });
  }
  return hunks;
}

/** The lines, or some of them, each after its sign. */
export function signedLines({ signs, texts }: AlignedLines, start = 0, end = texts.length): string[] {
  return texts.slice(start, end).map((text, index) => `${signs[start + index]}${text}`);
}

function changedStretches(signs: readonly string[], context: number): { first: number; last: number }[] {
  const stretches: { first: number; last: number }[] = [];
  signs.forEach((sign, index) => {
    if (sign === " ") return;
    const open = stretches.at(-1);
    if (open && index - open.last <= 2 * context + 1) open.last = index;
    else stretches.push({ first: index, last: index });
  });
  return stretches;
}

export function alignLines(before: readonly string[], after: readonly string[]): AlignedLines {
  const signs: string[] = [];
  const texts: string[] = [];
  const add = (sign: string, text: string | undefined): void => {
    signs.push(sign);
    texts.push(text as string);
  };
  let next = 0;
  partnersOf(before, after).forEach((partner, index) => {
    while (next < partner) add("+", after[next++]);
    add(partner === GONE ? "-" : " ", before[index]);
    if (partner !== GONE) next++;
  });
  while (next < after.length) add("+", after[next++]);
  return { signs, texts };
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
  const shared = (own: readonly number[], other: readonly number[]): number[] => {
    const isInOther = new Uint8Array(numbers.size);
    other.forEach((number) => (isInOther[number] = 1));
    const indexes: number[] = [];
    for (let index = 0; index < own.length; index++) if (isInOther[own[index] as number]) indexes.push(index);
    return indexes;
  };
  const [left, right] = [shared(was, is), shared(is, was)];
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

/** How deep a line lies, and the block that it opens, if any. */
interface LineShape {
  readonly depth: number;
  readonly opens: { depth: number; label: string } | undefined;
}

function shapeOf(line: string): LineShape {
  const indent = line.search(/\S/);
  // A list item lies half a level below its key, since YAML lets both start in one column.
  const depth = indent + (line[indent] === "-" && /^ *- /.test(line) ? 0.5 : 0);
  const item = Number.isInteger(depth) ? undefined : NAMES_ITEM.exec(line)?.[1];
  if (item) return { depth, opens: { depth, label: `[${item}]` } };
  const key = MAY_OPEN_BLOCK.includes(line.at(-1) ?? "") ? OPENS_BLOCK.exec(line)?.[1] : undefined;
  return { depth, opens: key ? { depth: line.search(/[^ -]/), label: `.${key}` } : undefined };
}

function openOutline(): { read(line: string): void; around(line: string): string } {
  const open: { depth: number; label: string }[] = [];
  // A large CRD repeats most of its lines.
  const shapes = new Map<string, LineShape>();
  return {
    read(line) {
      const { depth, opens } = memoize(shapes, line, () => shapeOf(line));
      if (depth < 0) return;
      while ((open.at(-1)?.depth ?? -1) >= depth) open.pop();
      if (opens) open.push(opens);
    },
    around(line) {
      const depth = line.trim() ? shapeOf(line).depth : Infinity;
      const labels = open.filter((entry) => entry.depth < depth).map(({ label }) => label);
      return labels.join("").replace(/^\./, "");
    },
  };
}
