import { runsOnSync } from "../../argocd/hooks.ts";
import type { App, Change, Pair, Resource } from "../../model/fleet.ts";
import { byId, renderedPair } from "../../queries/change.ts";
import { isDestroyed } from "../../queries/plan.ts";
import { memoize, once } from "../../support/memo.ts";
import { isCompared, triggersSync } from "../trigger.ts";
import { appliedFate, isForcedOver } from "./applying.ts";
import { byResource, fate, isLive, type ObjectFate, type ObjectFates } from "./fate.ts";
import { pruningFates } from "./pruning.ts";

const known = new WeakMap<Change, Map<Pair, Promise<ObjectFates>>>();

/** What an Application's own sync does to its live objects. Empty unless it is affected, and renders on both sides. */
export function syncFates(pair: Pair, change: Change): Promise<ObjectFates> {
  const byPair = memoize(known, change, () => new Map<Pair, Promise<ObjectFates>>());
  return memoize(byPair, pair, async () => byResource(pair.affected ? await fatesIn(pair, change) : []));
}

async function fatesIn(pair: Pair, change: Change): Promise<ObjectFate[]> {
  const sides = await renderedPair(pair);
  if (!sides) return [];
  const { base, head, before, after } = sides;
  const live = before.filter(isLive);
  if (base.cluster.id !== head.cluster.id)
    return mayBeOneCluster(base, head) ? [] : live.map((resource) => fate(resource, "left-behind", "other-cluster"));

  const syncs = once(() => triggersSync(sides));
  const fates: ObjectFate[] = [];
  const gone: Resource[] = [];
  for (const resource of live) {
    const target = byId(after).get(resource.id);
    if (!target || !(isCompared(target) || runsOnSync(target.hooks))) {
      gone.push(resource);
      continue;
    }
    const applied = appliedFate(head, resource, target);
    // If every sync already deleted this object, the change is to blame only if it starts a sync.
    const happenedBefore = isDestroyed(applied) && appliedFate(base, resource, resource).type === applied.type;
    if (happenedBefore && !(await syncs())) fates.push(fate(resource, "applied", "apply"));
    else if (!isDestroyed(applied) && (await isForcedOver(head, resource, target)))
      fates.push(fate(resource, "recreated", "forced-edit"));
    else fates.push(applied);
  }
  return [...fates, ...(await pruningFates(gone, sides, change))];
}

/** One side gives a name and the other a URL, and git does not tell which belongs to which. */
function mayBeOneCluster(base: App, head: App): boolean {
  const isSpeltOtherwise = !base.manifest.spec.destination.name !== !head.manifest.spec.destination.name;
  return isSpeltOtherwise && !(base.cluster.known && head.cluster.known);
}
