import { posix } from "node:path";
import { setPolicy } from "../../applicationset/policy.ts";
import { sourcesOf } from "../../argocd/application.ts";
import { isDefinedBy, managingDefinition, resourceIdOf } from "../../argocd/parents.ts";
import { syncOption } from "../../argocd/sync-options.ts";
import type { Fate } from "../../model/application-change.ts";
import type { App, AppSet, Change, Definition } from "../../model/fleet.ts";
import { pairOf, resourcesOf, setIn } from "../../queries/change.ts";
import { describeParent } from "../../queries/describe.ts";
import { isDestroyed } from "../../queries/plan.ts";
import { stringAt } from "../../support/json.ts";
import { cascadeFates, cascadeOf } from "./cascade.ts";
import { type FateCause, type ObjectFates, reasonFor } from "./fate.ts";
import { syncFates } from "./own-sync.ts";
import {
  cascadingFinalizers,
  ownOption,
  prunesOnMerge,
  uselessAgainstCascade,
  uselessAgainstPrune,
} from "./protection.ts";

// Whether an Application or ApplicationSet is itself deleted, which depends on its parent.
// Mirrors Argo CD v3.5.1: applicationset/controllers/applicationset_controller.go.

/** What becomes of a live Application or ApplicationSet that its parent deletes, or no longer defines. */
export interface Removal extends Fate {
  readonly type: "deleted" | "orphaned" | "left-behind";
  /** The cause of its own fate, or of its ApplicationSet's, as an object of a parent Application. */
  readonly cause?: FateCause;
  /** Protection that was set in the wrong place. */
  readonly hints: readonly string[];
  /** The Application manages itself, and its own sync prunes it. */
  readonly prunesItself?: boolean;
  /** A set that is deleted under PrunePropagationPolicy=orphan. */
  readonly orphansApplications?: boolean;
  /** It stays, and its old set still owns it. */
  readonly isStillOwned?: boolean;
}

type Item = App | AppSet;

/** Takes an Application or set of the base. Undefined if it stays with its parent, or if that is not known. */
export async function removalOf(
  item: Item,
  change: Change,
  descendants: readonly Item[] = [],
): Promise<Removal | undefined> {
  if (item.type === "application" && pairOf(item, change)?.unknown) return undefined;
  const chain = [...descendants, item];
  const definition = managingDefinition(item, chain);
  const { parent } = definition;
  if (parent.type === "set") return underSet(item, parent, change, chain);
  if (parent.type === "application" && !chain.includes(parent))
    return underApplication({ item, definition, parent }, change, chain);
  return underRoot(item, definition, change);
}

/** The fates of an Application's objects: from its removal if that decides them, else from its own sync. */
export async function fatesAfter(app: App, removal: Removal | undefined, change: Change): Promise<ObjectFates> {
  const pair = pairOf(app, change);
  const cascade = removal && (await cascadeOf(app, removal, change));
  if (cascade && (!pair?.head || cascade.type === "deleted")) return cascadeFates(app, cascade, change);
  return pair ? syncFates(pair, change) : new Map();
}

function atHead(item: Item, change: Change): Item | undefined {
  return item.type === "set" ? setIn(change.head, item) : pairOf(item, change)?.head;
}

/** A root is taken to be synced, with pruning, by a parent outside git, unless it manages itself. */
function underRoot(item: Item, { object }: Definition, change: Change): Removal | undefined {
  const head = atHead(item, change);
  const self =
    item.type === "application" && isDefinedBy(item, item) && hasSourceAtHead(item, change) ? item : undefined;
  const givesWayToSet = head && [head.definition, ...head.duplicates].every(({ parent }) => parent.type === "set");
  if (head && !givesWayToSet) return undefined;
  const option = self
    ? syncOption("Prune", self.manifest, object)
    : ["false", "confirm"].find((value) => ownOption(object, `Prune=${value}`));
  if (option === "false") return removal("left-behind", reasonFor("prune-false"));
  if (option === "confirm") return removal("orphaned", "it is under Prune=confirm");
  const hints = uselessAgainstPrune([object], undefined);
  if (self && prunesOnMerge(self)) return { ...removal("deleted", "it prunes itself"), hints, prunesItself: true };
  if (self) return removal("orphaned", "it manages itself, and does not prune automatically");
  if (!head) return { ...removal("deleted", "it is no longer in git"), hints };
  return { ...removal("deleted", "whatever syncs the root prunes it"), hints, certain: false, cause: "move" };
}

/** An Application whose folder is gone cannot sync, so it prunes nothing. */
function hasSourceAtHead({ manifest }: App, { head }: Change): boolean {
  return sourcesOf(manifest).some(({ source: { path } }) => {
    const folder = path === undefined ? undefined : posix.join("/", path, "/").slice(1, -1);
    return folder === "" || (folder !== undefined && head.snapshot.entry(folder) !== undefined);
  });
}

async function underSet(item: Item, set: AppSet, change: Change, chain: readonly Item[]): Promise<Removal | undefined> {
  const name = describeParent(set);
  const [head, itemAtHead] = [setIn(change.head, set), atHead(item, change)];
  const above = await removalOf(set, change, chain);
  const { definition, instance } = above?.type === "deleted" ? set : (head ?? set);
  const policy = setPolicy(definition.object, instance.settings);
  const written = stringAt(definition.object, "spec", "syncPolicy", "applicationsSync");

  if (above?.type === "deleted") {
    if (above.orphansApplications)
      return removal("left-behind", `${name} is pruned under PrunePropagationPolicy=orphan`);
    const deleted = { ...above, reason: `${name}, which owns it, is deleted${head ? `, as ${above.reason}` : ""}` };
    if (policy.delete) return deleted;
    // The controller releases the Applications in a race with Kubernetes, unless a finalizer gives it time.
    if (cascadingFinalizers(definition.object).length > 0)
      return removal("left-behind", `${name} releases its Applications as it is deleted`);
    const hint = `${written ?? "The controller's policy"} may not hold when the set itself is deleted, unless the set has a finalizer`;
    return { ...deleted, certain: false, hints: [...above.hints, hint] };
  }
  if (!head) return above && { ...above, reason: `${name} stays: ${above.reason}`, isStillOwned: true };
  if (head.fault || (itemAtHead && isDefinedBy(itemAtHead, set))) return undefined;
  if (!policy.delete)
    return { ...removal("left-behind", `the policy of ${name} forbids deletion`), isStillOwned: true };
  const isOverridden = written === "create-only" || written === "create-update";
  const hints = isOverridden ? [`applicationsSync: ${written} is overridden by the controller's own policy`] : [];
  return { ...removal("deleted", `${name} no longer generates it`), hints };
}

/** A child is one more object of its parent, and shares the fate of such objects. */
async function underApplication(
  { item, definition, parent }: { item: Item; definition: Definition; parent: App },
  change: Change,
  chain: readonly Item[],
): Promise<Removal | undefined> {
  const name = describeParent(parent);
  const above = await removalOf(parent, change, chain);
  const [parentAtHead, head] = [pairOf(parent, change)?.head, atHead(item, change)];
  const fate = (await fatesAfter(parent, above, change)).get(resourceIdOf(definition));
  // The sync in which a parent prunes itself also prunes the children that have left git with it.
  const isPrunedWithParent = above?.prunesItself && !head && !ownOption(definition.object, "Prune=false");
  // With nothing to compare, what leaves git goes as soon as its parent can sync.
  if (!fate || isPrunedWithParent) {
    if (head) return undefined;
    const canSync = !parentAtHead || (await resourcesOf(parentAtHead)) !== undefined;
    return canSync ? removal("deleted", reasonFor("prune", name)) : removal("orphaned", reasonFor("cannot-sync", name));
  }
  if (fate.type === "applied" || fate.type === "replaced" || fate.type === "moved") return undefined;

  const { cause, certain } = fate;
  const reason = reasonFor(cause, name) + (cause === "application-stays" ? `: ${above?.reason}` : "");
  if (!isDestroyed(fate)) return { ...removal(fate.type === "orphaned" ? "orphaned" : "left-behind", reason), cause };
  if (cause === "cascade") {
    const hints = uselessAgainstCascade([definition.object], parent);
    // Report the cause further up, such as a race, since that is what the reader can fix.
    return { type: "deleted", reason, certain, hints, cause: above?.cause ?? cause };
  }
  const isPrune = cause === "prune" || cause === "move" || cause === "shared";
  const policy = parentAtHead && syncOption("PrunePropagationPolicy", parentAtHead.manifest);
  // A child that moves to a root passes to the parent outside git, which may sync first.
  const racesWithRoot =
    cause === "prune" &&
    head?.definition.parent.type === "root" &&
    parent.manifest.spec.syncPolicy?.automated?.selfHeal !== true;
  return {
    type: "deleted",
    reason,
    ...(racesWithRoot ? { cause: "move", certain: false } : { cause, certain }),
    hints: isPrune ? uselessAgainstPrune([definition.object], parentAtHead) : [],
    orphansApplications: policy === "orphan" && (isPrune || cause === "hook"),
  };
}

function removal(type: Removal["type"], reason: string): Removal {
  return { type, reason, certain: true, hints: [] };
}
