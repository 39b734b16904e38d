import { counted } from "../../support/wording.ts";
import type { ChangeGroup, SharedEdit } from "../groups/index.ts";
import { OWN_NAME } from "../groups/own-names.ts";
import type { ChangeTarget } from "../groups/targets.ts";
import { type Block, details, type Line, type Room, section } from "./blocks.ts";
import { diffLines } from "./diff-lines.ts";
import { applicationList, appsByBranch, joinLines, kindAndName, nameList } from "./phrases.ts";

/** Diffs are open until they fill about two screens. */
const OPEN_LINES = 70;
/** What a group's heading and margins take, in lines. */
const GROUP_LINES = 4;

/** The diffs. `kept` limits how many edits are shown: every group's first is chosen, then every group's second, and so on. */
export function changesSection(groups: readonly ChangeGroup[], room: Room, kept = Infinity): Block[] {
  const ranked = groups
    .flatMap(({ edits }) => edits.map((edit, rank) => ({ edit, rank })))
    .sort((a, b) => a.rank - b.rank);
  const cut = new Set(ranked.slice(kept).map(({ edit }) => edit));
  let linesLeft = OPEN_LINES;
  const blocks = groups.flatMap((group) => {
    const drawn: Placement = { inView: [], collapsed: [] };
    for (const edit of group.edits.filter((each) => !cut.has(each))) {
      const lines = diffLines(edit, room);
      const isOpen = lines.length <= linesLeft;
      if (isOpen) linesLeft -= lines.length + (drawn.inView.length === 0 ? GROUP_LINES : 0);
      drawn[isOpen ? "inView" : "collapsed"].push({ edit, lines });
    }
    return drawn.inView.length + drawn.collapsed.length > 0 ? groupBlocks(group, drawn, room) : [];
  });
  return section("Changes", [...blocks, ...cutNote([...cut], room)]);
}

export function editCount(groups: readonly ChangeGroup[]): number {
  return groups.reduce((sum, { edits }) => sum + edits.length, 0);
}

interface Drawn {
  readonly edit: SharedEdit;
  readonly lines: readonly string[];
}

interface Placement {
  readonly inView: Drawn[];
  readonly collapsed: Drawn[];
}

function groupBlocks(group: ChangeGroup, { inView, collapsed }: Placement, room: Room): Block[] {
  const objects = nameList(collapsed.flatMap(({ edit }) => edit.targets.map(({ object }) => kindAndName(object))));
  const line = applicationList(group.applications, room);
  const names: Block[] = line ? [{ type: "paragraph", line }] : [];
  if (inView.length === 0)
    return details(joinLines([headingOf(group), objects], " · "), [...diffBlocks(collapsed), ...names]);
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
  const examples = items.flatMap(({ edit }) => edit.hunks).find((hunk) => hunk.examples.length > 0)?.examples;
  if (!examples) return [diff];
  return [
    diff,
    {
      type: "footer",
      line: [{ code: OWN_NAME }, " stands for each target's own name, such as ", ...nameList(examples), "."],
    },
  ];
}

function headingOf({ edits, causes, differsFrom }: ChangeGroup): Line {
  return [
    ...(differsFrom ? [{ strong: "Differs from the rest:", tone: "doubtful" } as const, " "] : []),
    ...joinLines(
      [appsByBranch((edits[0] as SharedEdit).targets), causes.length > 0 ? ["from ", ...nameList(causes, 2)] : []],
      " · ",
    ),
  ];
}

function cutNote(cut: readonly SharedEdit[], room: Room): Block[] {
  if (cut.length === 0) return [];
  const targets: ChangeTarget[] = [...new Set(cut.flatMap((edit) => edit.targets))];
  const names = nameList(
    targets.map(({ app }) => app.name),
    room.names,
  );
  const what = ` changes to ${counted(targets.length, "object")} (`;
  const objects = nameList(targets.map(({ object }) => kindAndName(object)));
  return [
    {
      type: "paragraph",
      line: [{ strong: "Cut for length:" }, what, ...objects, ") of ", ...names, ". The full report has them."],
    },
  ];
}
