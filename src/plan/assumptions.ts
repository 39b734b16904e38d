import { generatesAffected, isSetAffected } from "../checks/affected.ts";
import { compareBytes } from "../git/snapshot.ts";
import type { Assumption } from "../model/assumption.ts";
import type { AppSet } from "../model/fleet.ts";
import type { Work } from "./scope.ts";

/** What was inferred about an instance, and about those of its sets and Applications that the change reaches. */
export async function assumptionsOf({ change, pairs }: Work): Promise<Assumption[]> {
  const isReached = (set: AppSet): boolean =>
    set.assumptions !== undefined && (isSetAffected(set, change) || generatesAffected(set, change));
  const all = [change.head, ...change.head.sets.filter(isReached)].flatMap(({ assumptions = [] }) => assumptions);
  const ofApplications = pairs.map(async ({ affected, head }) => (affected ? await head?.assumptions?.() : []) ?? []);
  const standIns = pairs
    .flatMap(({ affected, head }) => (affected && !head?.preparation.fault ? (head?.preparation.standIns ?? []) : []))
    .map((message): Assumption => ({ fact: "stand-in", message, config: "" }));
  return distinctAssumptions([...all, ...standIns, ...(await Promise.all(ofApplications)).flat()]);
}

/** Each once, in a fixed order. */
export function distinctAssumptions(all: readonly Assumption[]): Assumption[] {
  const distinct = new Map(all.map((each) => [`${each.fact}\n${each.message}\n${each.config}`, each]));
  return [...distinct].sort(([a], [b]) => compareBytes(a, b)).map(([, assumption]) => assumption);
}
