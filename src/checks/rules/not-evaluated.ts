import { type Fault, NotEvaluatedError } from "../../model/errors.ts";
import type { AppSet, Instance } from "../../model/fleet.ts";
import type { Host } from "../../model/host.ts";
import type { Severity } from "../../model/rules.ts";
import { isRootAffected, isSetAffected } from "../affected.ts";
import type { Observation, Rule, RuleContext } from "../rule.ts";
import { instanceIn, pairOf, setIn } from "../sides.ts";
import { describeParent, sentences } from "../wording.ts";

export const rule: Rule = {
  async inspect(app, { host }) {
    const outcome = await app.outcome();
    if (outcome.status === "rendered") return [];
    const { fault } = outcome;
    return unknown(fault, {
      what: "This Application",
      affected: true,
      host,
      owner: app,
      subject: { failed: app, fault },
    });
  },

  inspectInstance(instance, context) {
    const { change, host } = context;
    const apps = instance.applications.flatMap((app) => {
      const { fault } = app.preparation;
      if (!fault || pairOf(app, change)?.affected) return [];
      return unknown(fault, {
        what: "This Application",
        affected: false,
        host,
        owner: app,
        subject: { failed: app, fault },
      });
    });
    const roots = instance.roots.flatMap((root) => {
      const { fault } = root;
      if (!fault) return [];
      const affected = isRootAffected(root, instance, change);
      return unknown(fault, {
        what: `What ${describeParent(root)} holds`,
        affected,
        host,
        owner: undefined,
        subject: { failed: root, fault },
      });
    });
    return [
      ...apps,
      ...roots,
      ...instance.sets.flatMap((set) => unknownOfSet(set, context)),
      ...unknownRejects(instance, context),
    ];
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

interface Circumstances extends Pick<Observation, "owner" | "subject"> {
  readonly what: string;
  readonly affected: boolean;
  readonly host: Host;
}

function unknown(fault: Fault, { what, affected, host, owner, subject }: Circumstances): Observation[] {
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

function severityOf({ lack }: NotEvaluatedError, { offline }: Host): Severity {
  // A generator without a fixture would have to ask a service.
  if (lack === "offline" || (lack === "fixture" && offline)) return "notice";
  return lack === "clusters" ? "warning" : "error";
}

function unknownOfSet(set: AppSet, { change, host }: RuleContext): Observation[] {
  const { fault, gaps, definition } = set;
  if (!fault && gaps.length === 0) return [];
  const affected = isSetAffected(set, change);
  if (fault)
    return unknown(fault, { what: "This ApplicationSet", affected, host, owner: set, subject: { failed: set, fault } });
  // A repository with no cluster inventory has hundreds of gaps, so one stands for all that this change does not add.
  const earlier = new Set((change ? setIn(change.base, set) : set)?.gaps.map(({ message }) => message));
  const standing = gaps.find(({ message }) => earlier.has(message));
  return gaps
    .filter((gap) => gap === standing || !earlier.has(gap.message))
    .map(({ message, remedy }) => ({
      new: !change || !earlier.has(message),
      rule: "not-evaluated",
      severity: affected || !earlier.has(message) ? "warning" : "notice",
      message: sentences(message, remedy),
      identity: message,
      owner: set,
      subject: { definition, path: ["spec", "generators"] },
    }));
}

function unknownRejects(instance: Instance, { change, host }: RuleContext): Observation[] {
  const atBase = new Set(
    (change && instanceIn(change.base, instance))?.rejects.map(({ definition }) => definition.name),
  );
  return instance.rejects.flatMap(({ definition, fault }) => {
    const { parent, name } = definition;
    const owner = parent.type === "root" ? undefined : parent;
    return unknown(fault, { what: name, affected: !atBase.has(name), host, owner, subject: { definition, path: [] } });
  });
}
