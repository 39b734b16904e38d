import type { ApplicationChange, ObjectChange } from "../../model/application-change.ts";
import { survives } from "../../queries/plan.ts";
import { isApplication, isApplicationSet, isSuperseded } from "./targets.ts";

export type ObjectCounts = Record<"added" | "changed" | "deleted" | "left running" | "relabelled", number>;

/** Counts deployed objects. Applications and their sets are not among them, nor are hooks that Argo CD never applies. */
export function countObjects(
  applications: readonly ApplicationChange[],
  objectsOf = (app: ApplicationChange): readonly ObjectChange[] => app.resources,
): ObjectCounts {
  const counts = { added: 0, changed: 0, deleted: 0, "left running": 0, relabelled: 0 };
  for (const app of applications) {
    for (const object of objectsOf(app).filter(isDeployed)) counts[countedAs(object)]++;
    const { added = 0, changed = 0, removed = 0, leftRunning = 0 } = app.withheld ?? {};
    counts.added += added;
    counts.changed += changed;
    counts.deleted += removed;
    counts["left running"] += leftRunning;
  }
  return counts;
}

function isDeployed(object: ObjectChange): boolean {
  const isUnapplied = object.folds.some(({ reason }) => reason === "never-applied");
  return !isApplication(object) && !isApplicationSet(object) && !isSuperseded(object) && !isUnapplied;
}

function countedAs(object: ObjectChange): keyof ObjectCounts {
  if (object.change === "removed") return survives(object) ? "left running" : "deleted";
  const reasons = object.folds.map(({ reason }) => reason);
  // A checksum over a relabelled ConfigMap changes with it.
  const isOnlyLabels =
    reasons.includes("version-label") && reasons.every((reason) => /^(?:version-label|checksum|random)$/.test(reason));
  return isOnlyLabels && object.hunks.length === 0 ? "relabelled" : object.change;
}
