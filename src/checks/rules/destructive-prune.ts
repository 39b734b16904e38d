import { isChild } from "../../argocd/parents.ts";
import { syncOption } from "../../argocd/sync-options.ts";
import { withHashMasked } from "../../kubernetes/hash-suffix.ts";
import type { Resource } from "../../model/fleet.ts";
import type { Severity } from "../../model/rules.ts";
import { renderedPair, type RenderedPair } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { groupBy } from "../../support/memo.ts";
import { counted, listed } from "../../support/wording.ts";
import { type FateCause, isLive, isNamespace, type ObjectFate } from "../../sync/fates/fate.ts";
import { fatesOf } from "../../sync/fates/index.ts";
import { uselessAgainstPrune } from "../../sync/fates/protection.ts";
import { isCompared } from "../../sync/trigger.ts";
import { holdsData } from "../deletion/data-kinds.ts";
import { describeDependants } from "../deletion/dependants.ts";
import { refusedHandovers } from "../deletion/handover.ts";
import { listByImportance } from "../deletion/listing.ts";
import { lossesInPlace } from "../deletion/recreation.ts";
import { KEEP_FROM_PRUNE } from "../deletion/remedies.ts";
import type { ChangeContext, Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

// Syncs that delete data, or most of an Application.

/** Fewer objects than this are no mass deletion, whatever their share. */
const LEAST_MASS_DELETION = 10;

/** The warning for objects that a later sync will prune. */
const DELAYS: Partial<Record<FateCause, (objects: string) => string[]>> = {
  "prune-off": (objects) => [
    `This Application does not prune automatically, so it stays OutOfSync over ${objects}`,
    "The next sync with pruning deletes what has left git",
  ],
  "renders-nothing": (objects) => [
    "This Application renders nothing now. Automated sync refuses to prune everything, and stalls",
    `A manual sync with pruning deletes ${objects}`,
  ],
  "prune-confirm": (objects) => [
    `Under Prune=confirm the sync waits until somebody confirms the deletion of ${objects}`,
  ],
  "cannot-sync": (objects) => [`This Application cannot sync now. Once it can, Argo CD may prune ${objects}`],
  "ignore-extraneous": (objects) => [
    `IgnoreExtraneous keeps this change from starting a sync, but the next sync will prune ${objects}`,
    KEEP_FROM_PRUNE,
  ],
};

type SyncContext = RenderedPair & ChangeContext;

export const rule: Rule = {
  async compare(pair, context) {
    const { objects } = await fatesOf(pair, context.change);
    const handovers = await refusedHandovers(objects, context.change);
    const sides = await renderedPair(pair);
    if (!sides) return handovers;
    const syncContext = { ...sides, ...context };
    const byCause = groupBy(objects.values(), ({ cause }) => cause);
    const withCause = (...causes: FateCause[]): ObjectFate[] => causes.flatMap((cause) => byCause.get(cause) ?? []);
    const isData = ({ resource }: ObjectFate): boolean => holdsData(resource, context.config);
    const moves = groupBy(withCause("move", "shared"), (fate) => fate.certain && isData(fate));
    const losses = [...withCause("prune", "superseded").filter(isData), ...(moves.get(true) ?? [])];
    return [
      ...handovers,
      ...leftOnOldCluster(withCause("other-cluster"), syncContext),
      ...[...byCause].flatMap(([cause, fates]) => delayed(cause, fates, syncContext)),
      ...massDeletion(withCause("prune"), syncContext),
      ...(await Promise.all(losses.map((fate) => dataLoss(fate, syncContext)))).flat(),
      ...[...groupBy(moves.get(false) ?? [], ({ cause, certain }) => `${cause} ${certain}`).values()].flatMap((alike) =>
        moved(alike, syncContext),
      ),
      ...(await lossesInPlace(objects, syncContext)),
    ];
  },
};

/** Leaves out child Applications, which application-deleted reports. */
function workloadsOf(fates: readonly ObjectFate[]): Resource[] {
  return fates.map(({ resource }) => resource).filter((resource) => !isChild(resource));
}

/** Argo CD looks only at the new destination, so it prunes nothing from the old one. */
function leftOnOldCluster(fates: readonly ObjectFate[], { base, head, config }: SyncContext): Observation[] {
  if (fates.length === 0) return [];
  const left = fates.map(({ resource }) => resource);
  const message = sentences(
    `The destination changes from ${base.cluster.name} to ${head.cluster.name}, where everything is created anew, without its data`,
    `On ${base.cluster.name}, ${listByImportance(left, config)} will be left running, unmanaged`,
  );
  const subject = {
    definition: head.definition,
    path: ["spec", "destination", head.manifest.spec.destination.name ? "name" : "server"],
  };
  return [{ rule: "destructive-prune", severity: "warning", message, identity: "cluster", owner: head, subject }];
}

function delayed(cause: FateCause, fates: readonly ObjectFate[], syncContext: SyncContext): Observation[] {
  const words = DELAYS[cause];
  if (!words) return [];
  // Every edit of a generated ConfigMap leaves the old copy behind, which is no news.
  const stems = new Set(syncContext.after.map(({ id }) => withHashMasked(id)));
  const waiting = (cause === "prune-off" ? workloadsOf(fates) : fates.map(({ resource }) => resource)).filter(
    (resource) => holdsData(resource, syncContext.config) || !stems.has(withHashMasked(resource.id)),
  );
  return observe("warning", waiting, syncContext, words(listByImportance(waiting, syncContext.config)));
}

function massDeletion(fates: readonly ObjectFate[], syncContext: SyncContext): Observation[] {
  const total = syncContext.before.filter((resource) => isLive(resource) && isCompared(resource)).length;
  const isEmptied = !syncContext.after.some(isCompared);
  if (!isEmptied && (fates.length < LEAST_MASS_DELETION || fates.length * 2 <= total)) return [];
  const lost = fates.map(({ resource }) => resource);
  const cause = isEmptied
    ? "This Application renders nothing now, and allowEmpty lets Argo CD prune"
    : "Argo CD will prune";
  return observe("error", lost, syncContext, [
    `${cause} ${lost.length} of its ${counted(total, "object")}: ${listByImportance(lost, syncContext.config)}`,
    ...uselessAgainstPrune(
      lost.map(({ object }) => object),
      syncContext.head,
    ),
    KEEP_FROM_PRUNE,
  ]);
}

async function dataLoss({ resource, newOwners, cause }: ObjectFate, syncContext: SyncContext): Promise<Observation[]> {
  const { base, head, after, config } = syncContext;
  const sameName = after.find(
    ({ id, kind, group, name }) =>
      id !== resource.id && kind === resource.kind && group === resource.group && name === resource.name,
  );
  const isReplacedByOption =
    isNamespace(resource) &&
    resource.name === head.manifest.spec.destination.namespace &&
    syncOption("CreateNamespace", head.manifest) === "true";
  const receivers = listed(newOwners.map(({ name }) => name));
  return observe("error", [resource], syncContext, [
    `Argo CD will prune ${describe(resource)} from ${base.cluster.name}, ${resource.kind === "StatefulSet" ? "which stops its pods" : "with all that it holds"}`,
    sameName && `The one in the namespace ${sameName.namespace} is a new, empty object`,
    newOwners.length > 0 &&
      (cause === "move"
        ? `${receivers} renders it now, but makes a new, empty one: in whichever order the two sync, this Application still tracks the old one when it prunes`
        : `${receivers} renders it now, but does not sync automatically, so the prune comes first`),
    await describeDependants(resource, base, config),
    isReplacedByOption && "CreateNamespace=true does not stop that: it makes a new, empty one afterwards",
    ...uselessAgainstPrune([resource.object], head),
    isReplacedByOption ? "To keep it, add managedNamespaceMetadata with a label to the sync policy" : KEEP_FROM_PRUNE,
  ]);
}

/** Objects that move to another Application. All of `fates` have the same cause and certainty. */
function moved(fates: readonly ObjectFate[], syncContext: SyncContext): Observation[] {
  const resources = workloadsOf(fates);
  const receivers = listed([...new Set(fates.flatMap(({ newOwners }) => newOwners.map(({ name }) => name)))]);
  const outcome = `prune and then recreate ${resources.length === 1 ? "it" : "them"}`;
  const condition = fates[0]?.cause === "shared" ? "synced last" : "syncs first";
  return observe("warning", resources, syncContext, [
    `${receivers} takes over ${listByImportance(resources, syncContext.config)}`,
    fates[0]?.certain ? `Argo CD will ${outcome}` : `Argo CD may ${outcome}, if this Application ${condition}`,
    KEEP_FROM_PRUNE,
  ]);
}

/** One observation about some objects of the base, at the first of them; none if there are none. */
function observe(
  severity: Severity,
  resources: readonly Resource[],
  { base, head, config }: SyncContext,
  parts: Parameters<typeof sentences>,
): Observation[] {
  const resource = resources.find((candidate) => holdsData(candidate, config)) ?? resources[0];
  if (!resource) return [];
  const message = sentences(...parts);
  return [
    {
      rule: "destructive-prune",
      severity,
      message,
      identity: message,
      owner: head,
      subject: { removed: base, resource },
    },
  ];
}
