import type { ObjectChange } from "../../model/application-change.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import type { ChangeGroup, SharedEdit } from "../groups/index.ts";
import { OWN_NAME } from "../groups/own-names.ts";
import { isRunning, riskOf } from "../groups/risk.ts";
import { type ChangeTarget, takesChartRelease } from "../groups/targets.ts";
import { type Block, details, type Line, type Room, section } from "./blocks.ts";
import { diffLines } from "./diff-lines.ts";
import { applicationList, appsByBranch, FEW, joinLines, kindAndName, nameList, namesInBraces } from "./phrases.ts";

/** Diffs are open until they fill about two screens. */
const OPEN_LINES = 70;
/** What a group's heading and margins take, in lines. */
const GROUP_LINES = 4;
/** A new release of somebody else's chart can change thousands of lines, so its diffs get this much of a comment. */
const RELEASE_BYTES = 3500;
const ALL_RELEASES_BYTES = 10_000;
const RELEASE_LINES = 40;
const RELEASE_WIDTH = 200;
/** Lines of an edit to a release's configuration that does not fit whole. */
const EXCERPT_LINES = 12;
const EXCERPTS = 2;

/** The diffs. `kept` limits how many edits are shown: what runs is chosen first, and within that every group's first edit. */
export function changesSection(groups: readonly ChangeGroup[], room: Room, kept = Infinity): Block[] {
  const ranked = groups
    .flatMap(({ edits }) => edits.map((edit, rank) => ({ edit, rank, isLesser: !isRunning(objectOf(edit)) })))
    .sort((a, b) => Number(a.isLesser) - Number(b.isLesser) || a.rank - b.rank);
  // A terminal has room for everything.
  const releases = room.lines === Infinity ? [] : groups.filter(isChartRelease);
  const releaseRoom = {
    ...room,
    lines: Math.min(room.lines, RELEASE_LINES),
    width: Math.min(room.width, RELEASE_WIDTH),
  };
  const share = Math.min(RELEASE_BYTES, ALL_RELEASES_BYTES / releases.length);
  const releaseLines = new Map(releases.map((group) => [group, linesWithin(share, group, releaseRoom)]));
  const cut = new Set([
    ...ranked.slice(kept).map(({ edit }) => edit),
    ...[...releaseLines].flatMap(([{ edits }, lines]) => edits.filter((edit) => !lines.has(edit))),
  ]);
  let linesLeft = OPEN_LINES;
  const blocks = groups.flatMap((group) => {
    const drawn: Placement = { inView: [], collapsed: [] };
    const shown = group.edits.filter((each) => !cut.has(each));
    // The table of versions has a release's own version.
    const rest = releases.includes(group) ? shown.filter((edit) => !isOnlyRevision(edit)) : [];
    // Each of several releases gets its share of the open lines.
    let ownLeft = releases.includes(group) ? Math.max(EXCERPT_LINES, OPEN_LINES / releases.length) : Infinity;
    for (const edit of rest.length > 0 ? rest : shown) {
      const lines = releaseLines.get(group)?.get(edit) ?? diffLines(edit, room);
      const isLesser = releases.includes(group) && ["monitoring", "access", "crd"].includes(riskOf(objectOf(edit)));
      const isOpen = lines.length <= Math.min(linesLeft, ownLeft) && !isLesser;
      if (isOpen) ownLeft -= lines.length;
      if (isOpen) linesLeft -= lines.length + (drawn.inView.length === 0 ? GROUP_LINES : 0);
      drawn[isOpen ? "inView" : "collapsed"].push({ edit, lines });
    }
    return drawn.inView.length + drawn.collapsed.length > 0
      ? groupBlocks(group, drawn, { room, isAlone: groups.length === 1 })
      : [];
  });
  return section("Changes", [...blocks, ...cutNote([...cut], kept < ranked.length ? room.names : FEW)]);
}

export function editCount(groups: readonly ChangeGroup[]): number {
  return groups.reduce((sum, { edits }) => sum + edits.length, 0);
}

function objectOf({ targets }: SharedEdit): ObjectChange {
  return (targets[0] as ChangeTarget).object;
}

function isChartRelease({ applications, differsFrom }: ChangeGroup): boolean {
  return !differsFrom && applications.every(takesChartRelease);
}

function isOnlyRevision(edit: SharedEdit): boolean {
  return (
    riskOf(objectOf(edit)) === "spec" &&
    edit.hunks.every(({ hunk }) => hunk.lines.every((line) => /^ |^[-+]targetRevision: /.test(line)))
  );
}

/**
 * The lines of the edits that fit in so many bytes. Those of workloads, Services and the Applications themselves always
 * stay. So do the first to its configuration, shortened if need be.
 */
function linesWithin(bytes: number, { edits }: ChangeGroup, room: Room): Map<SharedEdit, string[]> {
  const drawn = new Map<SharedEdit, string[]>();
  const sizeOf = (lines: readonly string[]): number => lines.join("\n").length;
  const firstConfiguration = edits.filter((edit) => riskOf(objectOf(edit)) === "configuration").slice(0, EXCERPTS);
  let left = bytes;
  for (const edit of edits) {
    const risk = riskOf(objectOf(edit));
    const whole = diffLines(edit, room);
    const isShortened = risk === "configuration" && sizeOf(whole) > left;
    const lines = isShortened ? diffLines(edit, { ...room, lines: Math.min(room.lines, EXCERPT_LINES) }) : whole;
    const fits = sizeOf(lines) <= left || firstConfiguration.includes(edit);
    if (fits || ["traffic", "workload", "spec"].includes(risk)) {
      drawn.set(edit, lines);
      left -= sizeOf(lines);
    }
  }
  return drawn;
}

interface Drawn {
  readonly edit: SharedEdit;
  readonly lines: readonly string[];
}

interface Placement {
  readonly inView: Drawn[];
  readonly collapsed: Drawn[];
}

function groupBlocks(
  group: ChangeGroup,
  { inView, collapsed }: Placement,
  { room, isAlone }: { room: Room; isAlone: boolean },
): Block[] {
  const objects = nameList(collapsed.flatMap(({ edit }) => edit.targets.map(({ object }) => kindAndName(object))));
  // The table of environments names a few Applications of each.
  const byEnvironment = [...groupBy(group.applications, ({ environment }) => environment).values()];
  const isInTable = isAlone && byEnvironment.length <= FEW && byEnvironment.every(({ length }) => length < FEW);
  const line = isInTable || releaseNames(group) ? undefined : applicationList(group.applications, room);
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

function headingOf(group: ChangeGroup): Line {
  const { applications, edits, causes, differsFrom } = group;
  const charts = isChartRelease(group) ? applications.flatMap((app) => app.charts?.slice(0, 1) ?? []) : [];
  return [
    ...(differsFrom ? [{ strong: "Differs from the rest:", tone: "doubtful" } as const, " "] : []),
    ...joinLines(
      [
        charts.length > 0
          ? [
              "Chart ",
              ...nameList(
                charts.map(({ name }) => name),
                2,
              ),
            ]
          : [],
        releaseNames(group) ?? appsByBranch((edits[0] as SharedEdit).targets),
        causes.length > 0 ? ["from ", ...nameList(causes, 2)] : [],
      ],
      " · ",
    ),
  ];
}

/** The Applications that take a release on merge, if one pattern names them all. */
function releaseNames(group: ChangeGroup): Line | undefined {
  const isOnMerge = group.edits.every(({ targets }) => targets.every(({ branch }) => branch === undefined));
  return isChartRelease(group) && isOnMerge ? namesInBraces(group.applications.map(({ name }) => name)) : undefined;
}

function cutNote(cut: readonly SharedEdit[], mostNames: number): Block[] {
  if (cut.length === 0) return [];
  const targets: ChangeTarget[] = [...new Set(cut.flatMap((edit) => edit.targets))];
  const names = nameList(
    targets.map(({ app }) => app.name),
    mostNames,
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
