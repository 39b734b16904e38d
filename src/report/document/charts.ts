import type { ApplicationChange, ChartMove } from "../../model/application-change.ts";
import { groupBy } from "../../support/memo.ts";
import { type Block, bullets, type Line, type Room } from "./blocks.ts";
import { clipped, overflowing } from "./phrases.ts";

const IN_VIEW = 4;
const MOST_NOTES = 10;
const NOTE_WIDTH = 200;
/** Artifact Hub's kinds, and the words by which charts without kinds mark what needs care. */
const NEEDS_CARE = /^(?:removed|deprecated|security):|breaking|\w\)?!:/i;
const CHORE = /^(?:ci|chore|docs?|tests?|build|style)\b/i;

/** What the charts say of their new releases: that they are deprecated, and their change notes. */
export function chartNoteBlocks(applications: readonly ApplicationChange[], room: Room): Block[] {
  const byRelease = groupBy(
    applications.flatMap(({ charts = [] }) => charts),
    ({ name, to }) => `${name} ${to}`,
  );
  const releases = [...byRelease].map(([code, [move]]) => ({ code, ...(move as ChartMove) }));
  const lines = releases.flatMap(({ code, deprecated, notes }) => {
    const ranked = notes.toSorted((a, b) => weightOf(b) - weightOf(a));
    const shown = ranked
      .slice(0, MOST_NOTES)
      .map((note): Line => [{ code }, ": ", { prose: clipped(note, NOTE_WIDTH) }]);
    const more = notes.length > MOST_NOTES ? [[{ code }, `: ${notes.length - MOST_NOTES} more in its Chart.yaml`]] : [];
    const warning: Line = [{ strong: "The chart is deprecated:", tone: "doubtful" }, " ", { code }];
    // Every chart's first note is in view before any chart's second.
    return [
      ...(deprecated ? [{ line: warning, rank: -1 }] : []),
      ...[...shown, ...more].map((line, rank) => ({ line, rank })),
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

function weightOf(note: string): number {
  return NEEDS_CARE.test(note) ? 1 : -Number(CHORE.test(note));
}
