import { AMPLE_ROOM, type Room } from "../document/blocks.ts";
import type { ReportLayout } from "../document/plan.ts";
import { printMarkdown } from "./print.ts";

/** Long lists and long diffs are shortened this far before any diff is cut. */
const WHOLE_ROOMS: readonly Room[] = [
  AMPLE_ROOM,
  { items: 200, names: 200, lines: 300, width: 300 },
  { items: 40, names: 60, lines: 60, width: 200 },
];
const TIGHT_ROOMS: readonly Room[] = [
  { items: 40, names: 60, lines: 40, width: 200 },
  { items: 12, names: 20, lines: 30, width: 200 },
  { items: 3, names: 6, lines: 20, width: 120 },
  { items: 1, names: 2, lines: 5, width: 60 },
];
/** What the verdict, the findings and the tables may take once diffs have to be cut. */
const FIXED_SHARE = 0.75;
/** No edit prints in fewer bytes. */
const SMALLEST_EDIT = 16;

/** The fullest report that fits in so many bytes of UTF-8. */
export function fitted(layout: ReportLayout, budget: number): string {
  const fits = (text: string, share = 1): boolean => Buffer.byteLength(text) <= budget * share;
  const framed = (room: Room): ((kept?: number) => string) => {
    const [above, below] = [printMarkdown(layout.above(room)), printMarkdown(layout.below(room))];
    return (kept) => `${(above + printMarkdown(layout.diffs(room, kept)) + below).trimEnd()}\n`;
  };
  const most = Math.min(layout.edits, Math.floor(budget / SMALLEST_EDIT));
  for (const room of most === layout.edits ? WHOLE_ROOMS : []) {
    const text = framed(room)();
    if (fits(text)) return text;
  }
  for (const room of TIGHT_ROOMS) {
    const draw = framed(room);
    if (fits(draw(0), room === TIGHT_ROOMS.at(-1) ? 1 : FIXED_SHARE))
      return draw(greatest(most, (kept) => fits(draw(kept))));
  }
  const blocks = layout.above(TIGHT_ROOMS.at(-1) as Room);
  const start = (count: number): string =>
    `${printMarkdown(blocks.slice(0, count))}Cut for length. The full report has the rest.\n`;
  return start(greatest(blocks.length, (count) => fits(start(count))));
}

/** The greatest count up to `most` that passes, or 0. */
function greatest(most: number, passes: (count: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
