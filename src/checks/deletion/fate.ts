import { setPolicy } from "../../applicationset/policy.ts";
import { RESOURCES_FINALIZER } from "../../argocd/application.ts";
import { findCluster } from "../../argocd/clusters.ts";
import { syncOption } from "../../argocd/sync-options.ts";
import type { App, AppSet, Change, Definition } from "../../model/fleet.ts";
import { stringAt } from "../../model/json.ts";
import { instanceIn, pairOf, resourcesOf, setIn } from "../../model/sides.ts";
import { describeParent } from "../../sync/wording.ts";
import {
  cascadingFinalizers,
  ownOption,
  prunesOnMerge,
  refusesToEmpty,
  survivesCascade,
  uselessAgainstCascade,
  uselessAgainstPrune,
} from "./protection.ts";

/** What becomes of a live Application or set once its parent no longer gives it. */
export interface Fate {
  /** `pending`: it goes once somebody syncs with pruning, or confirms. */
  readonly verdict: "deleted" | "pending" | "kept";
  /** Completes "because ...". */
  readonly reason: string;
  /** Protection that was set in the wrong place. */
  readonly hints: readonly string[];
}

/** Takes an Application or set of the base. */
export function fateOf(item: App | AppSet, change: Change, descendants: readonly (App | AppSet)[] = []): Promise<Fate> {
  const chain = [...descendants, item];
  const definition = managingDefinition(item, chain);
  const { parent, object } = definition;
  if (parent.type === "set") return underSet(parent, change, chain);
  if (parent.type === "application" && !chain.includes(parent))
    return underApplication(definition, parent, change, chain);
  // A root is taken to be synced, with pruning, by a parent outside git.
  const option = ["false", "confirm"].find((value) => ownOption(object, `Prune=${value}`));
  return Promise.resolve(pruned(option, "it is no longer in git", uselessAgainstPrune([object], undefined)));
}

/** Why deleting this Application of the base would leave its objects alone; undefined if it takes them along. */
export function whyNoCascade(app: App, change: Change): string | undefined {
  const finalizers = cascadingFinalizers(app.manifest);
  if (finalizers.length === 0) return "it has no resources finalizer";
  // A set strips the plain finalizer from an Application whose cluster is gone.
  const head = instanceIn(change.head, app.instance);
  if (!head || app.definition.parent.type !== "set" || !app.cluster.known) return undefined;
  const isLost = "problem" in findCluster(app.manifest.spec.destination, head.clusters, head.settings);
  return isLost && finalizers.every((name) => name === RESOURCES_FINALIZER)
    ? "its cluster is removed from Argo CD too"
    : undefined;
}

/** What a parent renders is managed by that parent, even if a root holds the same file. */
export function managingDefinition(item: App | AppSet, passedOver: readonly (App | AppSet)[] = [item]): Definition {
  const isManaged = ({ parent }: Definition): boolean => parent.type !== "root" && !passedOver.includes(parent);
  return [item.definition, ...item.rivals].find(isManaged) ?? item.definition;
}

async function underSet(set: AppSet, change: Change, chain: readonly (App | AppSet)[]): Promise<Fate> {
  const name = describeParent(set);
  const head = setIn(change.head, set);
  const { definition, instance } = head ?? set;
  const policy = setPolicy(definition.object, instance.settings);
  const written = stringAt(definition.object, "spec", "syncPolicy", "applicationsSync");
  const forbidsDeletion = written === "create-only" || written === "create-update";
  if (head) {
    if (!policy.delete) return { verdict: "kept", reason: `the policy of ${name} forbids deletion`, hints: [] };
    const hints = forbidsDeletion ? [`applicationsSync: ${written} is overridden by the controller's own policy`] : [];
    return { verdict: "deleted", reason: `${name} no longer generates it`, hints };
  }

  const fate = await fateOf(set, change, chain);
  if (fate.verdict !== "deleted") return { ...fate, reason: `${name} stays: ${fate.reason}` };
  // Kubernetes collects the Applications at once, unless a finalizer gives the controller time to release them.
  if (!policy.delete && cascadingFinalizers(definition.object).length > 0) {
    return { verdict: "kept", reason: `${name} releases its Applications as it is deleted`, hints: [] };
  }
  const hints = policy.delete
    ? []
    : [
        `${written ?? "The controller's policy"} does not hold when the set itself is deleted, unless the set has a finalizer`,
      ];
  return { verdict: "deleted", reason: `${name}, which owns it, is deleted`, hints: [...fate.hints, ...hints] };
}

async function underApplication(
  { object }: Definition,
  parent: App,
  change: Change,
  chain: readonly (App | AppSet)[],
): Promise<Fate> {
  const name = describeParent(parent);
  const head = pairOf(parent, change)?.head;
  if (head) {
    const option = syncOption("Prune", head.manifest, object);
    if (option !== "false" && !prunesOnMerge(head))
      return { verdict: "pending", reason: `${name} does not prune automatically`, hints: [] };
    if (
      option !== "false" &&
      refusesToEmpty(head) &&
      (await resourcesOf(head))?.every(({ hooks }) => hooks.length > 0)
    ) {
      return { verdict: "pending", reason: `${name} renders nothing, which stalls its automated sync`, hints: [] };
    }
    return pruned(option, `${name} prunes it`, uselessAgainstPrune([object], head));
  }

  const fate = await fateOf(parent, change, chain);
  const obstacle = whyNoCascade(parent, change);
  if (obstacle) return { verdict: "kept", reason: `the removal of ${name} does not cascade (${obstacle})`, hints: [] };
  if (survivesCascade(object, parent)) return { verdict: "kept", reason: `it is marked to outlive ${name}`, hints: [] };
  if (fate.verdict !== "deleted") return { ...fate, reason: `${name} stays: ${fate.reason}` };
  return {
    verdict: "deleted",
    reason: `the deletion of ${name} cascades to it`,
    hints: uselessAgainstCascade([object], parent),
  };
}

function pruned(option: string | undefined, reason: string, hints: readonly string[]): Fate {
  if (option === "false") return { verdict: "kept", reason: "it is under Prune=false", hints: [] };
  if (option === "confirm") return { verdict: "pending", reason: "it is under Prune=confirm", hints: [] };
  return { verdict: "deleted", reason, hints };
}
