import type { ApplicationChange } from "../../model/application-change.ts";
import { groupBy, memoize } from "../../support/memo.ts";
import { causeFinder } from "./causes.ts";
import { type SharedHunk, shareHunks } from "./shared-hunks.ts";
import { applicationsOf, isApplication, type Target } from "./targets.ts";

/** The edits that exactly these objects share: the unit in which a report is cut. */
export interface Piece {
  readonly targets: readonly Target[];
  readonly hunks: readonly SharedHunk[];
}

/** The edits that exactly these Applications share. */
export interface Group {
  readonly applications: readonly ApplicationChange[];
  readonly pieces: readonly Piece[];
  /** The edited files behind it, the likeliest first. */
  readonly causes: readonly string[];
  /** Set when it is one of few that differ from many: how many those are. */
  readonly differsFrom?: number;
}

/** An outlier is alone against several, or at most this share of them. */
const OUTLIER_SHARE = 0.1;

/** Each edit once, the most important first: outliers, then what has grave effects, then what reaches furthest. */
export function groupChanges(targets: readonly Target[]): Group[] {
  const order = new Map(targets.map((target, index) => [target, index]));
  const indexOf = (target: Target): number => order.get(target) ?? 0;
  const inOrder = (hunk: SharedHunk): Target[] => hunk.targets.toSorted((a, b) => indexOf(a) - indexOf(b));
  const pieces = [...groupBy(shareHunks(targets), (hunk) => inOrder(hunk).map(indexOf).join()).values()].map(
    (hunks) => ({
      targets: inOrder(hunks[0] as SharedHunk),
      hunks,
    }),
  );

  const numbers = new Map<ApplicationChange, number>();
  const audienceOf = (piece: Piece): string =>
    [
      ...new Set(piece.targets.map(({ app, branch }) => `${memoize(numbers, app, () => numbers.size)} ${branch}`)),
    ].join();
  const causesOf = causeFinder(targets);
  const groups = [...groupBy(pieces, audienceOf).values()].map((own) => ({
    applications: applicationsOf((own[0] as Piece).targets),
    pieces: own.toSorted((a, b) => pieceRank(a) - pieceRank(b)),
    causes: causesOf(own.flatMap((piece) => piece.targets)),
  }));
  return markOutliers(groups)
    .map((group) => ({ group, rank: groupRank(group) }))
    .sort((a, b) => a.rank - b.rank || b.group.applications.length - a.group.applications.length)
    .map(({ group }) => group);
}

/** A group stands out from a far larger one that edits the same field, or the same objects. */
function markOutliers(groups: readonly Group[]): Group[] {
  const tiesOf = ({ pieces }: Group): unknown[] =>
    pieces.flatMap(({ hunks, targets }) => [
      ...hunks.flatMap(({ subject, hunk }) =>
        hunk.place === "" ? [] : targets.slice(0, 1).map(({ object }) => `${object.kind}/${object.name} ${subject}`),
      ),
      ...targets,
    ]);
  const widest = new Map<unknown, number>();
  for (const group of groups) {
    for (const tie of tiesOf(group)) widest.set(tie, Math.max(widest.get(tie) ?? 0, group.applications.length));
  }
  const marked = groups.map((group): Group => {
    const size = group.applications.length;
    const rest = tiesOf(group).reduce((most: number, tie) => Math.max(most, widest.get(tie) ?? 0), 0);
    return rest > size && size <= Math.max(1, rest * OUTLIER_SHARE) ? { ...group, differsFrom: rest } : group;
  });
  // Where many differ, each in its own way, none stands out.
  const crowds = groupBy(marked, ({ differsFrom }) => differsFrom);
  return marked.map((group, index) =>
    (crowds.get(group.differsFrom)?.length ?? 0) * 2 > (group.differsFrom ?? 0) ? (groups[index] as Group) : group,
  );
}

function groupRank({ pieces, differsFrom }: Group): number {
  const isPreview = pieces[0]?.targets.every(({ branch }) => branch !== undefined);
  return (isPreview ? 10 : 0) + (differsFrom ? -1 : pieceRank(pieces[0] as Piece));
}

/** Grave effects, edits, new objects, and last the Applications themselves, whose effects the rest show. */
function pieceRank({ targets }: Piece): number {
  const { object } = targets[0] as Target;
  if (isApplication(object)) return 3;
  if (object.effects.some(({ type }) => type === "access" || type === "zero-replicas")) return 0;
  return object.change === "changed" ? 1 : 2;
}
