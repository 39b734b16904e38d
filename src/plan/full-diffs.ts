import type { ApplicationChange, ObjectChange } from "../model/application-change.ts";
import type { Plan } from "../model/plan.ts";
import { hideUnchangedCredentials } from "../secrets/fragments.ts";
import { withSortedKeys } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { hashOf } from "../system/hash.ts";

const KEY_LENGTH = 20;

/** Moves each object's `fullDiff` into the plan's table, where equal ones stand once. The plan must be masked already. */
export function shareFullDiffs(plan: Plan): Plan {
  const table: Record<string, string> = {};
  const keys = new Map<string, string>();
  const store = (fullDiff: string): string => {
    const text = hideUnchangedCredentials(fullDiff);
    const key = hashOf(text).slice(0, KEY_LENGTH);
    table[key] = text;
    return key;
  };
  const share = <T extends ObjectChange>(object: T): T => {
    const { fullDiff } = object;
    return fullDiff === undefined ? object : { ...object, fullDiff: memoize(keys, fullDiff, () => store(fullDiff)) };
  };
  const applications = plan.applications.map((app): ApplicationChange => ({
    ...app,
    resources: app.resources.map(share),
    ...(app.specChange && { specChange: share(app.specChange) }),
    ...(app.promotion && { promotion: { ...app.promotion, resources: app.promotion.resources.map(share) } }),
  }));
  return { ...plan, applications, fullDiffs: withSortedKeys(table) };
}

/** The tables of a plan's shards as one. Shards of 1.0.0 have none. */
export function joinFullDiffs(shards: readonly Plan[]): Plan["fullDiffs"] {
  const tables = shards.map(({ fullDiffs }) => fullDiffs).filter((table) => table !== undefined);
  return tables.length > 0
    ? withSortedKeys(Object.fromEntries(tables.flatMap((table) => Object.entries(table))))
    : undefined;
}
