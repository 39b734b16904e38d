import { argoKindOf } from "../../argocd/application.ts";
import { exclusionsFor } from "../../argocd/exclusions.ts";
import { isAutomated, syncOption } from "../../argocd/sync-options.ts";
import { withHashMasked } from "../../kubernetes/hash-suffix.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { stringAt } from "../../model/json.ts";
import type { Severity } from "../../model/rules.ts";
import { counted, listed } from "../../model/wording.ts";
import { describeDependants } from "../deletion/dependants.ts";
import { heirsOf } from "../deletion/heirs.ts";
import { prunesOnMerge, refusesToEmpty, uselessAgainstPrune } from "../deletion/protection.ts";
import { holdsData, listVictims } from "../deletion/stateful.ts";
import type { ChangeContext, Observation, Rule } from "../rule.ts";
import { byId, type RenderedPair, renderedPair } from "../../model/sides.ts";
import { describe, sentences } from "../../sync/wording.ts";

/** Fewer objects than this are no mass deletion, whatever their share. */
const LEAST_MASS_DELETION = 10;
const REMEDY = "To keep an object, first merge the annotation argocd.argoproj.io/sync-options: Prune=false onto it";

interface Removal {
  readonly resource: Resource;
  /** The other Applications that render it at head. */
  readonly heirs: readonly App[];
}

type Scene = RenderedPair & ChangeContext;

export const rule: Rule = {
  async compare(pair, context) {
    const sides = await renderedPair(pair);
    if (!sides) return [];
    const scene = { ...sides, ...context };
    if (sides.base.cluster.id !== sides.head.cluster.id) return leftOnOldCluster(scene);
    const gone = unprotectedRemovals(scene);
    if (gone.length === 0) return [];
    if (!prunesOnMerge(sides.head)) return orphaned(gone, scene);
    if (refusesToEmpty(sides.head) && managed(sides.after).length === 0) {
      return observe("warning", gone, scene, [
        "This Application renders nothing now. Automated sync refuses to prune everything, and stalls",
        `A manual sync with pruning deletes ${listVictims(gone, context.config)}`,
      ]);
    }

    const needsConfirmation = ({ object }: Resource): boolean =>
      syncOption("Prune", sides.head.manifest, object) === "confirm";
    const removals = await Promise.all(
      gone
        .filter((resource) => !needsConfirmation(resource))
        .map(async (resource) => ({ resource, heirs: await heirsOf(resource, sides.base, context.change) })),
    );
    const isTakenOver = ({ heirs }: Removal): boolean => heirs.some(({ manifest }) => isAutomated(manifest));
    const lost = removals.filter((removal) => !isTakenOver(removal));
    const waiting = gone.filter(needsConfirmation);
    return [
      ...massDeletion(lost, scene),
      ...(
        await Promise.all(
          lost.filter(({ resource }) => holdsData(resource, context.config)).map((removal) => dataLoss(removal, scene)),
        )
      ).flat(),
      ...race(removals.filter(isTakenOver), scene),
      ...observe("warning", waiting, scene, [
        `Under Prune=confirm the sync waits until somebody confirms the deletion of ${listVictims(waiting, context.config)}`,
      ]),
    ];
  },
};

/** The base stands for the live object, whose own Prune option overrides the Application's. */
function unprotectedRemovals({ head, before, after, config }: Scene): Resource[] {
  const remaining = byId(after);
  const missing = managed(before).filter(({ id }) => !remaining.has(id));
  if (missing.length === 0) return [];
  const stemOf = ({ id }: Resource): string => withHashMasked(id);
  const stems = new Set(after.map(stemOf));
  const isExcluded = exclusionsFor(head.instance.settings, head.cluster.known?.server ?? head.cluster.name);
  return missing.filter(
    (resource) =>
      (holdsData(resource, config) || !stems.has(stemOf(resource))) &&
      !isExcluded(resource.group, resource.kind) &&
      syncOption("Prune", head.manifest, resource.object) !== "false",
  );
}

function managed(resources: readonly Resource[]): Resource[] {
  return resources.filter(({ hooks, object }) => hooks.length === 0 && stringAt(object, "metadata", "name"));
}

/** What befalls a child Application is for application-deleted to say. */
function isWorkload({ object }: Resource): boolean {
  return (argoKindOf(object) ?? "AppProject") === "AppProject";
}

/** Argo CD looks only at the new destination, so it prunes nothing from the old one. */
function leftOnOldCluster({ base, head, before, config }: Scene): Observation[] {
  const mayBeOneCluster =
    !(base.cluster.known && head.cluster.known) &&
    !base.manifest.spec.destination.name !== !head.manifest.spec.destination.name;
  const left = managed(before);
  if (mayBeOneCluster || left.length === 0) return [];
  const message = sentences(
    `The destination changes from ${base.cluster.name} to ${head.cluster.name}, where everything is created anew, without its data`,
    `On ${base.cluster.name}, ${listVictims(left, config)} will be left running, unmanaged`,
  );
  const subject = {
    definition: head.definition,
    path: ["spec", "destination", head.manifest.spec.destination.name ? "name" : "server"],
  };
  return [{ rule: "destructive-prune", severity: "warning", message, identity: "cluster", owner: head, subject }];
}

function orphaned(gone: readonly Resource[], scene: Scene): Observation[] {
  const orphans = gone.filter(isWorkload);
  return observe("warning", orphans, scene, [
    `This Application does not prune automatically, so it stays OutOfSync over ${listVictims(orphans, scene.config)}`,
    `The next sync with pruning deletes ${orphans.length === 1 ? "it" : "them"}`,
  ]);
}

function massDeletion(lost: readonly Removal[], scene: Scene): Observation[] {
  const total = managed(scene.before).length;
  const isEmptied = managed(scene.after).length === 0;
  if (!isEmptied && (lost.length < LEAST_MASS_DELETION || lost.length * 2 <= total)) return [];
  const victims = lost.map(({ resource }) => resource);
  const cause = isEmptied
    ? "This Application renders nothing now, and allowEmpty lets Argo CD prune"
    : "Argo CD will prune";
  return observe("error", victims, scene, [
    `${cause} ${victims.length} of its ${counted(total, "object")}: ${listVictims(victims, scene.config)}`,
    ...uselessAgainstPrune(
      victims.map(({ object }) => object),
      scene.head,
    ),
    REMEDY,
  ]);
}

async function dataLoss({ resource, heirs }: Removal, scene: Scene): Promise<Observation[]> {
  const { base, head, after } = scene;
  const namesake = after.find(
    ({ kind, group, name }) => kind === resource.kind && group === resource.group && name === resource.name,
  );
  const isReplacedByOption = resource.kind === "Namespace" && syncOption("CreateNamespace", head.manifest) === "true";
  return observe("error", [resource], scene, [
    `Argo CD will prune ${describe(resource)} from ${base.cluster.name}, ${resource.kind === "StatefulSet" ? "which stops its pods" : "with all that it holds"}`,
    namesake && `The one in the namespace ${namesake.namespace} is a new, empty object`,
    heirs.length > 0 &&
      `${listed(heirs.map(({ name }) => name))} renders it now, but does not sync automatically, so the prune comes first`,
    await describeDependants(resource, base, scene),
    isReplacedByOption && "CreateNamespace=true does not stop that: it makes a new, empty one afterwards",
    ...uselessAgainstPrune([resource.object], head),
    REMEDY,
  ]);
}

function race(removals: readonly Removal[], scene: Scene): Observation[] {
  const moved = removals.filter(({ resource }) => isWorkload(resource));
  const resources = moved.map(({ resource }) => resource);
  const receivers = [...new Set(moved.flatMap(({ heirs }) => heirs.map(({ name }) => name)))];
  return observe("warning", resources, scene, [
    `${listed(receivers)} takes over ${listVictims(resources, scene.config)}`,
    `If this Application syncs first, Argo CD prunes and then recreates ${resources.length === 1 ? "it" : "them"}`,
    REMEDY,
  ]);
}

/** One observation about some objects of the base, at the first of them; none if there are none. */
function observe(
  severity: Severity,
  resources: readonly Resource[],
  { base, head, config }: Scene,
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
