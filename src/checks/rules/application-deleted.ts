import { isAutomated, syncOption } from "../../argocd/sync-options.ts";
import type { App, AppSet, Instance, Resource } from "../../model/fleet.ts";
import { valueAt } from "../../model/json.ts";
import { counted, listed } from "../../model/wording.ts";
import { describeDependants } from "../deletion/dependants.ts";
import { type Fate, fateOf, managingDefinition, whyNoCascade } from "../deletion/fate.ts";
import { heirsOf } from "../deletion/heirs.ts";
import { survivesCascade, uselessAgainstCascade } from "../deletion/protection.ts";
import { holdsData, listVictims } from "../deletion/stateful.ts";
import type { ChangeContext, Observation, Rule } from "../rule.ts";
import { pairOf, resourcesOf, setIn } from "../../model/sides.ts";
import { describeParent, sentences } from "../../sync/wording.ts";

type Judgement = Pick<Observation, "severity" | "message">;

export const rule: Rule = {
  async compare({ base, head, unknown }, context) {
    if (!base || head || unknown) return [];
    const judgement = await judgeRemoval(base, context);
    return [
      { rule: "application-deleted", ...judgement, identity: "removed", owner: base, subject: { removed: base } },
    ];
  },

  async compareInstance(base, head, context) {
    const moved = await Promise.all(head.applications.map((app) => judgeMove(app, context)));
    return [...emptiedSets(base, context), ...moved.flat()];
  },
};

async function judgeRemoval(app: App, context: ChangeContext): Promise<Judgement> {
  const fate = await fateOf(app, context.change);
  const obstacle = whyNoCascade(app, context.change);
  if (fate.verdict === "kept") {
    return warning(
      `This Application leaves git but is left running, unmanaged, because ${fate.reason}`,
      "Delete it by hand when it is no longer needed",
    );
  }
  if (obstacle) {
    const when =
      fate.verdict === "pending"
        ? `Once it is pruned (${fate.reason}), its`
        : `This Application is deleted because ${fate.reason}. Its`;
    return warning(
      `${when} objects are left running, unmanaged, since ${obstacle}`,
      "Delete them by hand, or have another Application adopt them",
    );
  }

  const victims = await victimsOf(app);
  if (victims?.length === 0) {
    const isEmpty = (await resourcesOf(app))?.length === 0;
    return warning(
      "This Application is removed",
      isEmpty ? "It deployed nothing" : "Whatever it deployed is protected, and is left running, unmanaged",
    );
  }
  const loss = describeLoss(victims, context);
  if (fate.verdict === "pending") {
    return warning(`This Application stays for now, because ${fate.reason}`, `Pruning it will also delete ${loss}`);
  }
  if (victims?.every(({ object }) => syncOption("Delete", app.manifest, object) === "confirm")) {
    return warning(
      `This Application is deleted because ${fate.reason}`,
      `Under Delete=confirm, Argo CD waits for a confirmation and then deletes ${loss}`,
    );
  }

  const heirs = await Promise.all((victims ?? []).map((resource) => heirsOf(resource, app, context.change)));
  const heirNames = [...new Set(heirs.flat().map(({ name }) => name))];
  const stateful = (victims ?? []).filter((resource) => holdsData(resource, context.config));
  const dependants = await Promise.all(stateful.map((resource) => describeDependants(resource, app, context)));
  const message = sentences(
    `Argo CD will delete this Application, because ${fate.reason}, and with it ${loss}`,
    heirNames.length > 0 &&
      `${listed(heirNames)} will render ${heirs.every((apps) => apps.length > 0) ? "the same" : "some of these"} objects, so this is a rename that deletes and then recreates them`,
    ...dependants,
    ...misplacedProtection(app, { fate, victims, context }),
    remedyFor(app),
  );
  return { severity: "error", message };
}

/** An Application that changes parents is still deleted by the parent that it leaves. */
async function judgeMove(app: App, context: ChangeContext): Promise<Observation[]> {
  const base = pairOf(app, context.change)?.base;
  if (!base) return [];
  const [from, to] = [managingDefinition(base).parent, managingDefinition(app).parent];
  if (
    from.type === "root" ||
    [app.definition, ...app.rivals].some(({ parent }) => parent.type === from.type && parent.id === from.id)
  )
    return [];
  if (whyNoCascade(base, context.change) || !(await isKnownAtHead(from, context))) return [];
  const fate = await fateOf(base, context.change);
  const victims = fate.verdict === "deleted" ? await victimsOf(base) : [];
  if (victims?.length === 0) return [];

  // Between two surviving parents, whichever syncs first decides. An owner reference or a finalizer leaves no such chance.
  const isRace =
    from.type === "application" &&
    pairOf(from, context.change)?.head !== undefined &&
    (to.type !== "application" || isAutomated(to.manifest));
  const message = sentences(
    `This Application moves from ${describeParent(from)} to ${describeParent(to)}`,
    `${isRace ? "Unless the new parent syncs first, Argo CD" : "Argo CD"} will delete it, because ${fate.reason}, and with it ${describeLoss(victims, context)}, before all is created anew`,
    ...fate.hints,
    remedyFor(base),
  );
  const subject = { definition: app.definition, path: ["metadata", "name"] };
  return [
    {
      rule: "application-deleted",
      severity: isRace ? "warning" : "error",
      message,
      identity: "moved",
      owner: app,
      subject,
    },
  ];
}

/** A parent that fails deletes nothing. */
async function isKnownAtHead(parent: App | AppSet, { change }: ChangeContext): Promise<boolean> {
  if (parent.type === "set") return !setIn(change.head, parent)?.fault;
  const pair = pairOf(parent, change);
  return pair?.head ? (await resourcesOf(pair.head)) !== undefined : !pair?.unknown;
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

/** Undefined when the base does not render, and so what is live is unknown. */
async function victimsOf(app: App): Promise<Resource[] | undefined> {
  return (await resourcesOf(app))?.filter(({ object, hooks }) => hooks.length === 0 && !survivesCascade(object, app));
}

function describeLoss(victims: readonly Resource[] | undefined, { config }: ChangeContext): string {
  return victims ? `${counted(victims.length, "object")}: ${listVictims(victims, config)}` : "all that it deployed";
}

function misplacedProtection(
  app: App,
  { fate, victims = [], context }: { fate: Fate; victims: readonly Resource[] | undefined; context: ChangeContext },
): string[] {
  const hints = [
    ...fate.hints,
    ...uselessAgainstCascade(
      victims.map(({ object }) => object),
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
  if (!preserves(setIn(context.change.head, parent))) return hints;
  return [
    ...hints,
    "preserveResourcesOnDeletion comes too late in this change, as an Application that vanishes is never updated",
  ];
}

function remedyFor({ definition }: App): string {
  const protection =
    definition.parent.type === "set"
      ? "sets preserveResourcesOnDeletion and lists no finalizer"
      : "removes its finalizer";
  return `To keep the objects, first merge a change that ${protection}`;
}

function warning(...parts: string[]): Judgement {
  return { severity: "warning", message: sentences(...parts) };
}
