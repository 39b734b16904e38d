import { setPolicy } from "../../applicationset/policy.ts";
import { RESOURCES_FINALIZER } from "../../argocd/application.ts";
import { isChild, isDefinedBy, managingDefinition } from "../../argocd/parents.ts";
import type { App, AppSet, Instance, Pair, Resource } from "../../model/fleet.ts";
import { pairOf, resourcesOf, setIn } from "../../queries/change.ts";
import { describeParent } from "../../queries/describe.ts";
import { isDestroyed } from "../../queries/plan.ts";
import { valueAt } from "../../support/json.ts";
import { counted, listed } from "../../support/wording.ts";
import { type Cascade, cascadeOf, whenProjectGoes } from "../../sync/fates/cascade.ts";
import type { ObjectFate } from "../../sync/fates/fate.ts";
import { fatesOf, removalOf } from "../../sync/fates/index.ts";
import { uselessAgainstCascade } from "../../sync/fates/protection.ts";
import type { Removal } from "../../sync/fates/removal.ts";
import { holdsData } from "../deletion/data-kinds.ts";
import { describeDependants } from "../deletion/dependants.ts";
import { listByImportance } from "../deletion/listing.ts";
import { UNDO_RECREATION } from "../deletion/remedies.ts";
import type { ChangeContext, Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

// Applications that the change deletes, and the objects that go with them.

type Judgement = Pick<Observation, "severity" | "message">;

/** An Application of the base that is removed, and what that does to its objects. */
interface Deletion extends ChangeContext {
  readonly app: App;
  readonly removal: Removal;
  readonly cascade: Cascade;
  readonly fates: readonly ObjectFate[];
  /** The objects that the cascade deletes, now or later. Undefined if the base does not render. */
  readonly lost: readonly Resource[] | undefined;
}

const PROJECT_REMEDY = "To avoid that, remove the project in a later change";

export const rule: Rule = {
  async compare(pair, context) {
    const deletion = pair.head ? undefined : await deletionOf(pair, context);
    if (!deletion) return [];
    const { app } = deletion;
    const judgement = await judgeRemoval(deletion);
    return [{ rule: "application-deleted", ...judgement, identity: "removed", owner: app, subject: { removed: app } }];
  },

  async compareInstance(base, head, context) {
    const recreated = await Promise.all(head.applications.map((app) => judgeRecreation(app, context)));
    return [...emptiedSets(base, context), ...recreated.flat()];
  },
};

async function deletionOf(pair: Pair, context: ChangeContext): Promise<Deletion | undefined> {
  const { base: app } = pair;
  const { removal, objects } = await fatesOf(pair, context.change);
  if (!app || !removal) return undefined;
  const cascade = await cascadeOf(app, removal, context.change);
  const fates = [...objects.values()];
  const lost = fates.filter(({ cause }) => cause === cascade.cause).map(({ resource }) => resource);
  return { ...context, app, removal, cascade, fates, lost: (await resourcesOf(app)) && lost };
}

async function judgeRemoval(deletion: Deletion): Promise<Judgement> {
  const { removal, cascade, fates, lost } = deletion;
  const { reason } = removal;
  if (removal.type === "left-behind") {
    return warning(
      `This Application leaves git but is left running, unmanaged, because ${reason}`,
      "Delete it by hand when it is no longer needed",
    );
  }
  if (cascade.type === "left-behind") return judgeLeftRunning(deletion);
  const loss = describeLoss(deletion);
  if (cascade.cause === "terminating") {
    const message = removal.prunesItself
      ? sentences(
          "This Application prunes itself, and will hang in Terminating: its sync waits for its deletion, which waits for the sync",
          `If that sync is terminated, its finalizer deletes ${loss}`,
          remedyFor(deletion),
        )
      : sentences(
          `This Application will hang in Terminating, since its project is pruned first. If the project comes back, its finalizer deletes ${loss}`,
          PROJECT_REMEDY,
        );
    return { severity: "error", message };
  }
  if (lost?.length === 0) {
    return warning(
      "This Application is removed",
      fates.length === 0 ? "It deployed nothing" : "Whatever it deployed is protected, and is left running, unmanaged",
    );
  }
  if (removal.type === "orphaned")
    return warning(`This Application stays for now, because ${reason}`, `Pruning it will also delete ${loss}`);
  if (cascade.cause === "delete-confirm") {
    return warning(
      `This Application is deleted because ${reason}`,
      `Under Delete=confirm, Argo CD waits for a confirmation and then deletes ${loss}`,
    );
  }

  const destroyed = fates.filter(isDestroyed);
  const newOwners = [...new Set(destroyed.flatMap((fate) => fate.newOwners.map(({ name }) => name)))];
  const message = sentences(
    removal.certain && !cascade.certain
      ? `Argo CD will delete this Application, because ${reason}, and may delete with it ${loss}`
      : `Argo CD ${willOrMay(cascade)} delete this Application, because ${reason}, and with it ${loss}`,
    newOwners.length > 0 &&
      `${listed(newOwners)} will render ${destroyed.every((fate) => fate.newOwners.length > 0) ? "the same" : "some of these"} objects, so this is a rename that deletes and then recreates them`,
    ...(await describeNamespaceAndCrdLosses(deletion)),
    (await whenProjectGoes(deletion.app, deletion.change)) === "together" &&
      `Its project goes at the same time, so it may hang in Terminating. ${PROJECT_REMEDY}`,
    ...misplacedProtection(deletion),
    remedyFor(deletion),
  );
  return { severity: takesOnlyChildren(deletion) ? "warning" : "error", message };
}

/** Each child has a finding of its own, which blocks if that child takes its objects along. */
function takesOnlyChildren({ lost }: Deletion): boolean {
  return lost?.every(isChild) ?? false;
}

function judgeLeftRunning({ removal, cascade, fates }: Deletion): Judgement {
  const when =
    removal.type === "orphaned"
      ? `Once it is pruned (${removal.reason}), its`
      : `This Application ${removal.certain ? "is" : "may be"} deleted because ${removal.reason}. Its`;
  const why =
    cascade.cause === "no-finalizer" ? "it has no resources finalizer" : "its cluster is removed from Argo CD too";
  if (fates.length > 0 && fates.every(({ type, resource }) => type === "moved" || resource.hooks.length > 0)) {
    const newOwners = [...new Set(fates.flatMap((fate) => fate.newOwners.map(({ name }) => name)))];
    if (newOwners.length > 0) return warning(`${when} objects stay, since ${why}, and pass to ${listed(newOwners)}`);
  }
  return warning(
    `${when} objects are left running, unmanaged, since ${why}`,
    "Delete them by hand, or have another Application adopt them",
  );
}

/** An Application that stays in git is still deleted if it changes parents, or if its parent recreates it. */
async function judgeRecreation(head: App, context: ChangeContext): Promise<Observation[]> {
  const pair = pairOf(head, context.change);
  const isDeleted = pair?.base && (await removalOf(pair.base, context.change))?.type === "deleted";
  const deletion = isDeleted ? await deletionOf(pair, context) : undefined;
  if (deletion?.cascade.type !== "deleted" || deletion.lost?.length === 0) return [];

  const { app, removal, cascade } = deletion;
  const from = managingDefinition(app).parent;
  const isMoved = from.type === "root" || !isDefinedBy(head, from);
  const isRace = !removal.certain && (removal.cause === "move" || removal.cause === "shared");
  const message = sentences(
    isMoved &&
      `This Application moves from ${describeParent(from)} to ${describeParent(managingDefinition(head).parent)}`,
    `${isRace && isMoved && from.type !== "root" ? "Unless the new parent syncs first, " : ""}Argo CD ${willOrMay(cascade)} delete ${isMoved ? "it" : "this Application"}, because ${removal.reason}, and with it ${describeLoss(deletion)}, before all is created anew`,
    ...(await describeNamespaceAndCrdLosses(deletion)),
    ...removal.hints,
    (removal.cause && UNDO_RECREATION[removal.cause]) ?? remedyFor(deletion),
  );
  const subject = { definition: head.definition, path: ["metadata", "name"] };
  const severity = isRace || takesOnlyChildren(deletion) ? "warning" : "error";
  return [{ rule: "application-deleted", severity, message, identity: "moved", owner: head, subject }];
}

function willOrMay({ certain }: Cascade): string {
  return certain ? "will" : "may";
}

function describeNamespaceAndCrdLosses({ app, lost = [], config }: Deletion): Promise<(string | undefined)[]> {
  const stateful = lost.filter((resource) => holdsData(resource, config));
  return Promise.all(stateful.map((resource) => describeDependants(resource, app, config)));
}

function emptiedSets(base: Instance, { change }: ChangeContext): Observation[] {
  return base.sets.flatMap((before): Observation[] => {
    const set = setIn(change.head, before);
    if (!set || set.fault || set.generated.length > 0 || before.generated.length === 0) return [];
    const judgement = warning(
      `This ApplicationSet goes from ${counted(before.generated.length, "Application")} to none`,
      "If that is not meant, check its generators' paths and selectors",
    );
    return [
      {
        rule: "application-deleted",
        ...judgement,
        identity: "emptied",
        owner: set,
        subject: { definition: set.definition, path: ["spec", "generators"] },
      },
    ];
  });
}

function describeLoss({ lost, config }: Deletion): string {
  return lost ? `${counted(lost.length, "object")}: ${listByImportance(lost, config)}` : "all that it deployed";
}

function misplacedProtection({ app, removal, lost = [], change }: Deletion): string[] {
  const hints = [
    ...removal.hints,
    ...uselessAgainstCascade(
      lost.map(({ object }) => object),
      app,
    ),
  ];
  const { parent } = app.definition;
  if (parent.type !== "set") return hints;
  const preserves = (set: AppSet | undefined, ...under: string[]): boolean =>
    valueAt(set?.definition.object, "spec", ...under, "syncPolicy", "preserveResourcesOnDeletion") === true;
  if (preserves(parent))
    return [...hints, "preserveResourcesOnDeletion does not remove a finalizer that the template itself lists"];
  if (preserves(parent, "template", "spec"))
    return [
      ...hints,
      "preserveResourcesOnDeletion does nothing in the template: it belongs in the set's own syncPolicy",
    ];
  if (!preserves(setIn(change.head, parent))) return hints;
  return [
    ...hints,
    "preserveResourcesOnDeletion comes too late in this change, as an Application that vanishes is never updated",
  ];
}

function remedyFor({ app, change }: Deletion): string {
  const { parent } = app.definition;
  const keeping = (edit: string): string => `To keep the objects, first merge a change that ${edit}`;
  if (parent.type !== "set") return keeping("removes its finalizer");
  const isPolicyInRace =
    !setIn(change.head, parent) && !setPolicy(parent.definition.object, parent.instance.settings).delete;
  return keeping(
    isPolicyInRace
      ? `gives the set the finalizer ${RESOURCES_FINALIZER}`
      : "sets preserveResourcesOnDeletion and lists no finalizer",
  );
}

function warning(...parts: string[]): Judgement {
  return { severity: "warning", message: sentences(...parts) };
}
