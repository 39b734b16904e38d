import type { ApplicationChange, ObjectChange } from "../../model/application-change.ts";
import type { Plan } from "../../model/plan.ts";
import { survives } from "../../queries/plan.ts";
import { memoize } from "../../support/memo.ts";
import { statefulRank } from "../document/inventory.ts";
import type { ChangeGroup, SharedEdit } from "../groups/index.ts";
import type { ChangeTarget } from "../groups/targets.ts";
import { editRemarks, objectRemarks } from "../remarks.ts";
import type { Page, PageChange, PageEdit } from "./page.ts";

type Identity = Pick<ObjectChange, "group" | "kind" | "namespace" | "name">;

/** Every changed object of these Applications, and the comment's groups of them. */
export function pageChanges(
  applications: readonly ApplicationChange[],
  { targets, groups }: { targets: readonly ChangeTarget[]; groups: readonly ChangeGroup[] },
  fullDiffs: Plan["fullDiffs"],
): Pick<Page, "changes" | "groups" | "diffs"> {
  const texts = new Map(Object.entries(fullDiffs ?? {}));
  const diffs = new Map<string, number>();
  const indexOf = (diff: string): number => memoize(diffs, diff, () => diffs.size);
  const inComment = new Set(targets.map(keyOf));
  const all = applications
    .flatMap((app, application) => targetsIn(app).map((target) => ({ ...target, application })))
    .sort((a, b) => rankOf(a) - rankOf(b));

  const changes = all.map((target): PageChange => {
    const { app, object, branch, application, diff } = target;
    const fullDiff = texts.get(object.fullDiff ?? "");
    return {
      application,
      id: idOf(target),
      kind: object.kind,
      name: object === app.specChange ? object.name : qualifiedName(object),
      change: changeOf(target),
      diff: indexOf(diff),
      ...(fullDiff !== undefined && { fullDiff: indexOf(fullDiff) }),
      isRepeat: !inComment.has(keyOf(target)),
      remarks: [
        ...(branch === undefined ? [] : [`Only when promoted to ${branch}`]),
        ...objectRemarks(object === app.specChange ? { ...object, fate: app.fate } : object),
      ],
    };
  });

  const positions = new Map(all.map((target, index) => [keyOf(target), index]));
  const editOf = (edit: SharedEdit): PageEdit => ({
    changes: edit.targets.flatMap((target) => positions.get(keyOf(target)) ?? []),
    diff: edit.hunks.flatMap(({ hunk }) => [`@@ ${hunk.place} @@`, ...hunk.lines]).join("\n"),
    remarks: editRemarks(edit),
  });
  return {
    changes,
    groups: groups.map(({ edits, causes, differsFrom }) => ({
      edits: edits.map(editOf),
      causes,
      isOutlier: differsFrom !== undefined,
    })),
    diffs: [...diffs.keys()],
  };
}

/** An object's id within its Application, as deep links spell it. */
export function objectId(object: Identity, branch: string | undefined): string {
  const { group, kind } = object;
  return `${branch === undefined ? "" : "promoted/"}${group ? `${kind}.${group}` : kind}/${qualifiedName(object)}`;
}

export function applicationId({ instance, namespace, name }: ApplicationChange): string {
  return `${instance}/${namespace}/${name}`;
}

function targetsIn(app: ApplicationChange): (ChangeTarget & { readonly diff: string })[] {
  const { specChange, specDiff = "", resources, promotion } = app;
  return [
    ...(specChange ? [{ app, object: specChange, diff: specDiff }] : []),
    ...resources.map((object) => ({ app, object, diff: object.diff })),
    ...(promotion?.resources ?? []).map((object) => ({ app, object, diff: object.diff, branch: promotion?.branch })),
  ];
}

function idOf({ app, object, branch }: ChangeTarget): string {
  return object === app.specChange ? "spec" : objectId(object, branch);
}

/** The comment's targets may be copies, with fewer hunks. */
function keyOf(target: ChangeTarget): string {
  return `${applicationId(target.app)} ${idOf(target)}`;
}

function qualifiedName({ namespace, name }: Identity): string {
  return namespace ? `${namespace}/${name}` : name;
}

function changeOf({ app, object }: ChangeTarget): PageChange["change"] {
  return object.change === "removed" && survives(object === app.specChange ? app : object) ? "kept" : object.change;
}

/** What leaves git comes first: stateful objects, then Applications, then the rest, each the deleted before the kept. */
function rankOf(target: ChangeTarget): number {
  const { app, object } = target;
  if (object.change !== "removed") return object.change === "changed" ? 1000 : 1001;
  return 4 * statefulRank(object) + (object === app.specChange ? 0 : 2) + Number(changeOf(target) === "kept");
}
