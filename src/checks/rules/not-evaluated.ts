import type { App, AppSet, Change, Instance, Root } from "../../model/fleet.ts";
import type { Host } from "../../model/host.ts";
import { pairOf, setIn } from "../../queries/change.ts";
import { describeParent } from "../../queries/describe.ts";
import { type Fault, NotEvaluatedError } from "../../support/errors.ts";
import { removalOf } from "../../sync/fates/index.ts";
import { generatesAffected, isRootAffected, isSetAffected } from "../affected.ts";
import type { ChangeContext, Observation, Rule, RuleContext } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { pathsOfTemplate, severityOf, withHiddenChildren } from "../unknown-children.ts";

// What wetdiff could not evaluate, so that it is never taken for unchanged.

/** Something that has no result. */
interface Unknown extends Pick<Observation, "owner" | "subject"> {
  readonly what: string;
  readonly fault: Fault;
  readonly affected: boolean;
}

export const rule: Rule = {
  async inspect(app, context) {
    const outcome = await app.outcome();
    if (outcome.status === "rendered") return [];
    return withHiddenChildren(observe(failed(app, outcome.fault, true), context.host), context);
  },

  async inspectInstance(instance, context) {
    const { change, host } = context;
    const { applications, roots, sets } = instance;
    const unknowns = [
      ...applications.flatMap((app) => {
        const { fault } = app.preparation;
        return fault && !pairOf(app, change)?.affected ? failed(app, fault, false) : [];
      }),
      ...roots.flatMap((root) => (root.fault ? failed(root, root.fault, isRootAffected(root, change)) : [])),
      ...sets.flatMap((set) => (set.fault ? failed(set, set.fault, isSetAffected(set, change)) : [])),
      ...(instance.partlyKnown ?? []).map(({ parent, fault }) => ({
        ...failed(parent, fault, false),
        what: `Part of ${describeParent(parent)}`,
      })),
      ...rejectsOf(instance, change),
    ];
    const observations = unknowns.flatMap((unknown) => observe(unknown, host));
    return [
      ...(await withHiddenChildren(observations, context)),
      ...sets.flatMap((set) => [...gapsOf(set, context), ...assumedClustersOf(set, change)]),
    ];
  },

  async compareInstance(base, _, context) {
    return (await Promise.all(base.sets.map((set) => removedUnseen(set, context)))).flat();
  },

  /** A base that cannot be evaluated must not block the move away from it, but nothing can be compared with it. */
  async compare({ base, head }, { host }) {
    const [before, after] = await Promise.all([base?.outcome(), head?.outcome()]);
    if (!head || after?.status !== "rendered" || !before || before.status === "rendered") return [];
    const { fault } = before;
    if (!(fault instanceof NotEvaluatedError)) return [];
    return [
      {
        rule: "not-evaluated",
        severity: severityOf(fault, host) === "notice" ? "notice" : "warning",
        message: sentences(
          "The base was not evaluated, so what this change prunes or cannot update is unknown",
          fault.message,
          fault.remedy,
        ),
        identity: "base",
        owner: head,
        subject: { definition: head.definition, path: ["spec"] },
      },
    ];
  },
};

function failed(thing: App | AppSet | Root, fault: Fault, affected: boolean): Unknown {
  const common = { fault, affected, subject: { failed: thing, fault } };
  if (thing.type === "root") return { ...common, what: `What ${describeParent(thing)} holds`, owner: undefined };
  return { ...common, what: thing.type === "set" ? "This ApplicationSet" : "This Application", owner: thing };
}

function rejectsOf(instance: Instance, change: Change | undefined): Unknown[] {
  const atBase = new Set(change?.base.rejects.map(({ definition }) => definition.name));
  return instance.rejects.map(({ definition, fault }) => {
    const { parent, name } = definition;
    const owner = parent.type === "root" ? undefined : parent;
    return { what: name, fault, affected: !atBase.has(name), owner, subject: { definition, path: [] } };
  });
}

function observe({ what, fault, affected, owner, subject }: Unknown, host: Host): Observation[] {
  if (!(fault instanceof NotEvaluatedError)) return [];
  return [
    {
      rule: "not-evaluated",
      severity: affected ? severityOf(fault, host) : "notice",
      message: sentences(`${what} was not evaluated`, fault.message, fault.remedy),
      identity: what,
      owner,
      subject,
      // That the base could not be evaluated either does not make this change's effect known.
      new: affected,
    },
  ];
}

function gapsOf(set: AppSet, context: RuleContext): Observation[] {
  const { fault, gaps, generated, definition } = set;
  const { change } = context;
  if (fault || gaps.length === 0) return [];
  const affected = isSetAffected(set, change);
  // A repository with no cluster inventory has hundreds of gaps, so one stands for all that this change does not add.
  const earlier = new Set((change ? setIn(change.base, set) : set)?.gaps.map(({ message }) => message));
  const standing = gaps.find(({ message }) => earlier.has(message));
  const worstSeverity = gaps.every(({ isUnlikely }) => isUnlikely) ? "warning" : "error";
  const folders = [...new Set(gaps.flatMap(({ reads }) => reads ?? pathsOfTemplate(set, context)))];
  // Nothing at all is known of what the change does to this set.
  const isUnseen = change !== undefined && affected && generated.length === 0 && worstSeverity === "error";
  return gaps
    .filter((gap) => gap === standing || !earlier.has(gap.message))
    .map(({ message, remedy }, index) => ({
      new: !change || isUnseen || !earlier.has(message),
      rule: "not-evaluated",
      severity: isUnseen ? "error" : affected || !earlier.has(message) ? "warning" : "notice",
      message: sentences(message, remedy),
      identity: message,
      owner: set,
      subject: { definition, path: ["spec", "generators"] },
      ...(change && index === 0 && folders.length > 0 && { hidesChildren: { severity: worstSeverity, folders } }),
    }));
}

/** The change deletes a set whose Applications are unknown, so what goes with them is unknown too. */
async function removedUnseen(set: AppSet, { change, host }: ChangeContext): Promise<Observation[]> {
  const { fault, gaps, generated, definition } = set;
  const gap = generated.length === 0 ? gaps.find(({ isUnlikely }) => !isUnlikely) : undefined;
  const cause = fault instanceof NotEvaluatedError ? fault : gap;
  if (!cause || setIn(change.head, set) || (await removalOf(set, change))?.type !== "deleted") return [];
  return [
    {
      rule: "not-evaluated",
      severity: cause instanceof NotEvaluatedError ? severityOf(cause, host) : "error",
      message: sentences(
        "This ApplicationSet is deleted, and which Applications go with it is unknown",
        cause.message,
        cause.remedy,
      ),
      identity: "removed",
      owner: set,
      subject: { definition, path: [] },
    },
  ];
}

/** The change affects Applications that an ApplicationSet generates for assumed clusters. */
function assumedClustersOf(set: AppSet, change: Change | undefined): Observation[] {
  const { assumptions = [], definition } = set;
  if (!change || assumptions.length === 0 || !generatesAffected(set, change)) return [];
  return [
    {
      rule: "not-evaluated",
      severity: "warning",
      message: [...assumptions.map(({ message }) => message), ...assumptions.map(({ config }) => config)].join("\n"),
      identity: "assumed clusters",
      owner: set,
      subject: { definition, path: ["spec", "generators"] },
      new: true,
    },
  ];
}
