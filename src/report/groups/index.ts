import type { ApplicationChange } from "../../model/application-change.ts";
import { groupBy, memoize } from "../../support/memo.ts";
import { causeFinder } from "./causes.ts";
import { riskRank } from "./risk.ts";
import { type SharedHunk, shareHunks } from "./shared-hunks.ts";
import { applicationsOf, type ChangeTarget } from "./targets.ts";

/** The hunks that exactly these objects share. A report that is too long drops these whole. */
export interface SharedEdit {
  readonly targets: readonly ChangeTarget[];
  readonly hunks: readonly SharedHunk[];
}

/** The edits that exactly these Applications share. */
export interface ChangeGroup {
  readonly applications: readonly ApplicationChange[];
  readonly edits: readonly SharedEdit[];
  /** The edited files behind it, the likeliest first. */
  readonly causes: readonly string[];
  /** Set for an outlier: the number of Applications in the larger group that it differs from. */
  readonly differsFrom?: number;
}

/** An outlier is alone against several, or at most this share of them. */
const OUTLIER_SHARE = 0.1;

/** Each edit once, the most important first: outliers, then by risk, then what changes the most Applications. */
export function groupChanges(targets: readonly ChangeTarget[]): ChangeGroup[] {
  const order = new Map(targets.map((target, index) => [target, index]));
  const indexOf = (target: ChangeTarget): number => order.get(target) ?? 0;
  const inOrder = (hunk: SharedHunk): ChangeTarget[] => hunk.targets.toSorted((a, b) => indexOf(a) - indexOf(b));
  const edits = [...groupBy(shareHunks(targets), (hunk) => inOrder(hunk).map(indexOf).join()).values()].map(
    (hunks) => ({
      targets: inOrder(hunks[0] as SharedHunk),
      hunks,
    }),
  );

  const numbers = new Map<ApplicationChange, number>();
  const applicationsKey = (edit: SharedEdit): string =>
    [
      ...new Set(edit.targets.map(({ app, branch }) => `${memoize(numbers, app, () => numbers.size)} ${branch}`)),
    ].join();
  const causesOf = causeFinder(targets);
  const groups = [...groupBy(edits, applicationsKey).values()].map((own) => ({
    applications: applicationsOf((own[0] as SharedEdit).targets),
    edits: own.toSorted((a, b) => editRank(a) - editRank(b)),
    causes: causesOf(own.flatMap((edit) => edit.targets)),
  }));
  return markOutliers(groups)
    .map((group) => ({ group, rank: groupRank(group) }))
    .sort((a, b) => a.rank - b.rank || b.group.applications.length - a.group.applications.length)
    .map(({ group }) => group);
}

/** A group stands out from a far larger one that edits the same field, or the same objects. */
function markOutliers(groups: readonly ChangeGroup[]): ChangeGroup[] {
  const overlapKeys = ({ edits }: ChangeGroup): unknown[] =>
    edits.flatMap(({ hunks, targets }) => [
      ...hunks.flatMap(({ subject, hunk }) =>
        hunk.place === "" ? [] : targets.slice(0, 1).map(({ object }) => `${object.kind}/${object.name} ${subject}`),
      ),
      ...targets,
    ]);
  const widest = new Map<unknown, number>();
  for (const group of groups) {
    for (const key of overlapKeys(group)) widest.set(key, Math.max(widest.get(key) ?? 0, group.applications.length));
  }
  const marked = groups.map((group): ChangeGroup => {
    const size = group.applications.length;
    const rest = overlapKeys(group).reduce((most: number, key) => Math.max(most, widest.get(key) ?? 0), 0);
    return rest > size && size <= Math.max(1, rest * OUTLIER_SHARE) ? { ...group, differsFrom: rest } : group;
  });
  // Where many differ, each in its own way, none stands out.
  const outliersByRest = groupBy(marked, ({ differsFrom }) => differsFrom);
  return marked.map((group, index) =>
    (outliersByRest.get(group.differsFrom)?.length ?? 0) * 2 > (group.differsFrom ?? 0)
      ? (groups[index] as ChangeGroup)
      : group,
  );
}

function groupRank({ edits, differsFrom }: ChangeGroup): number {
  const isPreview = edits[0]?.targets.every(({ branch }) => branch !== undefined);
  return (isPreview ? 100 : 0) + (differsFrom ? -1 : editRank(edits[0] as SharedEdit));
}

function editRank({ targets }: SharedEdit): number {
  return riskRank((targets[0] as ChangeTarget).object);
}
