import { withoutHashSuffix } from "../kubernetes/hash-suffix.ts";
import type { App, Pair, Resource } from "../model/fleet.ts";
import type { RuleName } from "../model/rules.ts";
import { byId, resourcesOf } from "../queries/change.ts";
import type { FieldPath } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { appliedResources } from "../sync/submissions.ts";
import type { Observation } from "./rule.ts";

// What the rules share that warn of something which a change brings into an object.

/** Something about one object that deserves a warning if it is new. */
export interface Hazard {
  /** Tells it from the object's other hazards, the same on both sides. */
  readonly key: string;
  readonly path: FieldPath;
  readonly message: string;
}

/** An object that a change adds or edits. */
export interface TouchedObject {
  readonly resource: Resource;
  /** As the base has it, perhaps with another hash in its name. */
  readonly earlier: Resource | undefined;
}

/** One Application's objects across a change. `before` is empty if it is new, or did not render at the base. */
export interface TouchedApp {
  readonly base: App | undefined;
  readonly head: App;
  readonly before: readonly Resource[];
  readonly after: readonly Resource[];
  readonly touched: readonly TouchedObject[];
}

/** Undefined unless the head renders. Also if its parent failed at the base, since nothing is then known to be new. */
export async function touchedIn({ base, head, unknown }: Pair): Promise<TouchedApp | undefined> {
  if (!head || unknown || !(await resourcesOf(head))) return undefined;
  const [before = [], after] = await Promise.all([resourcesOf(base), appliedResources(head)]);
  const byPlainId = new Map(before.map((resource) => [withoutHashSuffix(resource.id), resource]));
  const touched = after
    .map((resource) => ({
      resource,
      earlier: byId(before).get(resource.id) ?? byPlainId.get(withoutHashSuffix(resource.id)),
    }))
    .filter(({ resource, earlier }) => resource.object !== earlier?.object);
  return { base, head, before, after, touched };
}

/** Warns of each hazard that an object did not have at the base. A renamed object keeps the hazards that it had. */
export function newHazards(
  rule: RuleName,
  { head, before, after, touched }: TouchedApp,
  hazardsOf: (resource: Resource, side: "base" | "head") => Hazard[],
): Observation[] {
  const removed = groupBy(
    before.filter(({ id }) => !byId(after).has(id)),
    ({ kind }) => kind,
  );
  return touched.flatMap(({ resource, earlier }) => {
    const hazards = hazardsOf(resource, "head");
    if (hazards.length === 0) return [];
    const predecessors = earlier ? [earlier] : (removed.get(resource.kind) ?? []);
    const known = new Set(predecessors.flatMap((each) => hazardsOf(each, "base")).map(({ key }) => key));
    return hazards.filter(({ key }) => !known.has(key)).map((hazard) => warnOf(rule, head, resource, hazard));
  });
}

export function warnOf(rule: RuleName, app: App, resource: Resource, { key, path, message }: Hazard): Observation {
  const identity = `${resource.id} ${key}`;
  return { rule, severity: "warning", message, identity, owner: app, subject: { app, resource, path }, new: true };
}
