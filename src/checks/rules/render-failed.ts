import { FieldError } from "../../argocd/field-error.ts";
import type { App, Instance } from "../../model/fleet.ts";
import { pairOf } from "../../queries/change.ts";
import { describeParent } from "../../queries/describe.ts";
import { pathsNamedBy } from "../../render/named-paths.ts";
import { type Fault, RefusedError } from "../../support/errors.ts";
import { isRootAffected } from "../affected.ts";
import { refusedOnBothSides } from "../both-sides.ts";
import type { Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { typosInApplication, typosInRoots } from "../typos.ts";
import { withHiddenChildren } from "../unknown-children.ts";

// Applications and roots that Argo CD cannot render.

export const rule: Rule = {
  async inspect(app, context) {
    const { instance, change } = context;
    const outcome = await app.outcome();
    if (outcome.status === "rendered") return typosInApplication(app, [...outcome.resources, ...outcome.overridden]);
    const base = instance === change?.head && !awaitedPath(app, instance) ? pairOf(app, change)?.base : undefined;
    const before = await base?.outcome();
    const atBase = base && before && "fault" in before ? { instance: base.instance, fault: before.fault } : undefined;
    const standing = refusedOnBothSides(app, atBase, { instance: app.instance, fault: outcome.fault });
    return standing ? withHiddenChildren(standing, context) : failureOf(app, outcome.fault, instance);
  },

  async inspectInstance(instance, context) {
    const { change } = context;
    const untouched = instance.applications
      .filter((app) => !pairOf(app, change)?.affected)
      .flatMap((app) => failureOf(app, app.preparation.fault, instance));
    const roots = instance.roots.flatMap((root): Observation[] => {
      const { fault } = root;
      if (!(fault instanceof RefusedError)) return [];
      const isEdited = instance === change?.head && isRootAffected(root, change);
      const base = isEdited ? change.base : undefined;
      const before = base?.roots.find((each) => each.fault && each.path === root.path)?.fault;
      const standing = refusedOnBothSides(root, base && before && { instance: base, fault: before }, {
        instance,
        fault,
      });
      if (standing) return standing;
      const message = sentences(
        `Argo CD cannot read ${describeParent(root)}, so the Applications in it are unknown`,
        fault.message,
      );
      return [
        {
          rule: "render-failed",
          severity: "error",
          message,
          identity: `root ${root.path}`,
          owner: undefined,
          subject: { failed: root, fault },
        },
      ];
    });
    const rejects = instance.rejects.flatMap(({ definition, fault }): Observation[] => {
      if (!(fault instanceof RefusedError)) return [];
      const { parent, namespace, name } = definition;
      return [
        {
          rule: parent.type === "set" ? "applicationset-failed" : "render-failed",
          severity: "error",
          message: sentences(
            `Argo CD cannot load ${name || "an Application"} from ${describeParent(parent)}`,
            fault.message,
          ),
          identity: `definition ${namespace}/${name}`,
          owner: parent.type === "root" ? undefined : parent,
          subject: { definition, path: fault instanceof FieldError ? fault.path : [] },
        },
      ];
    });
    return [
      ...(await withHiddenChildren([...untouched, ...roots], context)),
      ...rejects,
      ...(await typosInRoots(instance, change)),
    ];
  },
};

function failureOf(app: App, fault: Fault | undefined, instance: Instance): Observation[] {
  if (!(fault instanceof RefusedError)) return [];
  const waiting = awaitedPath(app, instance);
  return [
    {
      rule: "render-failed",
      severity: waiting ? "warning" : "error",
      message: waiting
        ? `${waiting.path} is not yet on the branch ${waiting.branch}, which this Application follows. Argo CD reports an error until it is promoted there.`
        : sentences("Argo CD cannot render this Application, and syncs nothing until it can", fault.message),
      // Whatever the error: an Application that was stalled already is no worse off, and a repair may take two steps.
      identity: "render",
      owner: app,
      subject: { failed: app, fault },
    },
  ];
}

/** A folder or file that this side has, but that the Application reads from a branch which lacks it. */
function awaitedPath(
  { preparation: { sources } }: App,
  instance: Instance,
): { path: string; branch: string } | undefined {
  for (const { repoURL, revision, path, isRequired } of pathsNamedBy(sources.map(({ spec }) => spec))) {
    const { fetched } =
      sources.find(({ spec }) => spec.repoURL === repoURL && (spec.targetRevision ?? "") === revision) ?? {};
    if (isRequired && fetched?.branch && !fetched.snapshot.resolve(path) && instance.snapshot.resolve(path)) {
      return { path, branch: fetched.branch };
    }
  }
  return undefined;
}
