import type { ApplicationChange, ChartMove } from "../../model/application-change.ts";
import { groupBy } from "../../support/memo.ts";
import { type Block, bullets, type Line, type Room } from "./blocks.ts";
import { clipped, overflowing } from "./phrases.ts";

const IN_VIEW = 4;
const MOST_NOTES = 10;
const NOTE_WIDTH = 200;
/** As a character, or as GitHub's `:bug:`. The comment could show either only as code. */
const EMOJI = /(?<=^|\s)(?:\p{Extended_Pictographic}\uFE0F?|:[a-z_]+:)\s+/gu;

/** What the charts say of their new releases: that they are deprecated, and their change notes. */
export function chartNoteBlocks(applications: readonly ApplicationChange[], room: Room): Block[] {
  const byChart = groupBy(
    applications.flatMap(({ charts = [] }) => charts),
    ({ name }) => name,
  );
  const lines = [...byChart].flatMap(([name, moves]) => {
    const deprecated = moves.find((move) => move.deprecated);
    const warning: Line = [
      { strong: "The chart is deprecated:", tone: "doubtful" },
      " ",
      { code: `${name} ${deprecated?.to}` },
    ];
    // Every chart's first note is in view before any chart's second.
    return [
      ...(deprecated ? [{ line: warning, rank: -1 }] : []),
      ...noteLines(name, moves).map((line, rank) => ({ line, rank })),
    ];
  });
  return overflowing(
    lines.sort((a, b) => a.rank - b.rank).map(({ line }) => line),
    {
      inView: IN_VIEW,
      room: { ...room, items: Math.min(room.items, 2 * MOST_NOTES) },
      draw: bullets,
      sumUp: () => ["the charts' change notes"],
    },
  );
}

/** Applications may move one chart from different versions, and so have different notes. */
function noteLines(name: string, moves: readonly ChartMove[]): Line[] {
  const notes = [...new Map(moves.flatMap((move) => move.notes).map((note) => [note.text, note])).values()];
  const lines = notes
    .slice(0, MOST_NOTES)
    .map(({ version, text }): Line => [
      { code: `${name} ${version}` },
      ": ",
      { prose: clipped(text, NOTE_WIDTH).replace(EMOJI, "") },
    ]);
  return notes.length > MOST_NOTES ? [...lines, [{ code: name }, " has more notes than these"]] : lines;
}
