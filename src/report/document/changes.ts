import { counted } from "../../support/wording.ts";
import type { Group, Piece } from "../groups/index.ts";
import { OWN_NAME } from "../groups/own-names.ts";
import type { Target } from "../groups/targets.ts";
import { type Block, details, type Line, type Room, section } from "./blocks.ts";
import { diffLines } from "./diff-lines.ts";
import { audience, joined, named, objectName, roster } from "./phrases.ts";

/** Diffs are open until they fill about two screens. */
const OPEN_LINES = 70;
/** What a group's heading and margins take, in lines. */
const GROUP_LINES = 4;

/** The diffs. With `kept`, only so many pieces: every group's first, then every group's second, and so on. */
export function changesSection(groups: readonly Group[], room: Room, kept = Infinity): Block[] {
  const ranked = groups
    .flatMap(({ pieces }) => pieces.map((piece, rank) => ({ piece, rank })))
    .sort((a, b) => a.rank - b.rank);
  const cut = new Set(ranked.slice(kept).map(({ piece }) => piece));
  let linesLeft = OPEN_LINES;
  const blocks = groups.flatMap((group) => {
    const drawn: Placement = { inView: [], collapsed: [] };
    for (const piece of group.pieces.filter((each) => !cut.has(each))) {
      const lines = diffLines(piece, room);
      const isOpen = lines.length <= linesLeft;
      if (isOpen) linesLeft -= lines.length + (drawn.inView.length === 0 ? GROUP_LINES : 0);
      drawn[isOpen ? "inView" : "collapsed"].push({ piece, lines });
    }
    return drawn.inView.length + drawn.collapsed.length > 0 ? groupBlocks(group, drawn, room) : [];
  });
  return section("Changes", [...blocks, ...cutNote([...cut], room)]);
}

export function pieceCount(groups: readonly Group[]): number {
  return groups.reduce((sum, { pieces }) => sum + pieces.length, 0);
}

interface Drawn {
  readonly piece: Piece;
  readonly lines: readonly string[];
}

interface Placement {
  readonly inView: Drawn[];
  readonly collapsed: Drawn[];
}

function groupBlocks(group: Group, { inView, collapsed }: Placement, room: Room): Block[] {
  const objects = named(collapsed.flatMap(({ piece }) => piece.targets.map(({ object }) => objectName(object))));
  const line = roster(group.applications, room);
  const names: Block[] = line ? [{ type: "paragraph", line }] : [];
  if (inView.length === 0)
    return details(joined([headingOf(group), objects], " · "), [...diffBlocks(collapsed), ...names]);
  return [
    { type: "paragraph", line: headingOf(group) },
    ...diffBlocks(inView),
    ...details(["Also ", ...objects], diffBlocks(collapsed)),
    ...details([`The ${counted(group.applications.length, "Application")}`], names),
  ];
}

function diffBlocks(items: readonly Drawn[]): Block[] {
  if (items.length === 0) return [];
  const diff: Block = { type: "diff", lines: items.flatMap(({ lines }) => lines) };
  const examples = items.flatMap(({ piece }) => piece.hunks).find((hunk) => hunk.examples.length > 0)?.examples;
  if (!examples) return [diff];
  return [
    diff,
    {
      type: "footer",
      line: [{ code: OWN_NAME }, " stands for each target's own name, such as ", ...named(examples), "."],
    },
  ];
}

function headingOf({ pieces, causes, differsFrom }: Group): Line {
  return [
    ...(differsFrom ? [{ strong: "Differs from the rest:", tone: "doubtful" } as const, " "] : []),
    ...joined([audience((pieces[0] as Piece).targets), causes.length > 0 ? ["from ", ...named(causes, 2)] : []], " · "),
  ];
}

function cutNote(cut: readonly Piece[], room: Room): Block[] {
  if (cut.length === 0) return [];
  const targets: Target[] = [...new Set(cut.flatMap((piece) => piece.targets))];
  const names = named(
    targets.map(({ app }) => app.name),
    room.names,
  );
  const what = ` changes to ${counted(targets.length, "object")} (`;
  const objects = named(targets.map(({ object }) => objectName(object)));
  return [
    {
      type: "paragraph",
      line: [{ strong: "Cut for length:" }, what, ...objects, ") of ", ...names, ". The full report has them."],
    },
  ];
}
