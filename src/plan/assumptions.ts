import { generatesAffected, isSetAffected } from "../checks/affected.ts";
import { compareBytes } from "../git/snapshot.ts";
import type { Assumption } from "../model/assumption.ts";
import type { AppSet, Change } from "../model/fleet.ts";
import type { Part } from "./summaries.ts";

/** What was inferred about each instance, and about the sets that the change reaches. Each is listed once. */
export function assumptionsOf(
  change: Change,
  run: { summaries: readonly Part[]; assumptions: readonly Assumption[] },
): Assumption[] {
  const isReached = (set: AppSet): boolean =>
    set.assumptions !== undefined && (isSetAffected(set, change) || generatesAffected(set, change));
  const all = [
    run,
    ...run.summaries,
    ...change.head.instances,
    ...change.head.instances.flatMap(({ sets }) => sets.filter(isReached)),
  ].flatMap(({ assumptions = [] }) => assumptions);
  const distinct = new Map(all.map((each) => [`${each.fact}\n${each.message}\n${each.config}`, each]));
  return [...distinct].sort(([a], [b]) => compareBytes(a, b)).map(([, assumption]) => assumption);
}
