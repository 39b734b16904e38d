import { mayBelongElsewhere } from "../../argocd/project-membership.ts";
import { projectDefinition } from "../../argocd/projects.ts";
import type { App, Change, Definition, Instance } from "../../model/fleet.ts";
import type { Severity } from "../../model/rules.ts";
import { byId, resourcesOf } from "../../queries/change.ts";
import { groupBy, memoize } from "../../support/memo.ts";
import { hasPlaceholder } from "../project/placeholder.ts";
import { instanceAtBase, type Observation, type Rule } from "../rule.ts";

const membersByInstance = new WeakMap<Instance, Map<string, App[]>>();

/** An Application names an AppProject that git does not hold. Projects are often kept elsewhere, so only one that leaves blocks. */
export const rule: Rule = {
  async inspect(app, context) {
    const { instance } = app;
    const name = app.manifest.spec.project;
    // Argo CD creates the default project itself.
    if (name === "default" || hasPlaceholder(name) || projectDefinition(name, instance) || mayBelongElsewhere(app))
      return [];

    const base = instanceAtBase(context);
    const before = base && projectDefinition(name, base);
    if (before && context.change) {
      if (!(await isSurelyGone(before, context.change))) return [];
      const message = `The project "${name}" leaves git, and Argo CD will not sync an Application whose project does not exist. Keep the project, or move the Application to another.`;
      return [observe(app, "error", message)];
    }

    if (!instance.projects.some((project) => project.namespace === instance.settings.namespace)) return [];
    // A project that is already in use, or with one side only that several Applications use, is no typo.
    if (base ? countMembers(name, base) > 0 : !context.change && countMembers(name, instance) > 1) {
      return [observe(app, "notice", `The project "${name}" is not in git, so what it permits is not checked.`)];
    }
    const message = `The project "${name}" is not among the AppProjects in git. Unless it is created elsewhere, Argo CD will not sync this Application. Correct the name, or add the project.`;
    return [observe(app, "warning", message)];
  },
};

function countMembers(project: string, instance: Instance): number {
  const members = memoize(membersByInstance, instance, () =>
    groupBy(instance.applications, (app) => app.manifest.spec.project),
  );
  return members.get(project)?.length ?? 0;
}

/** A project whose parent has no result at head is unknown, not gone. */
async function isSurelyGone({ parent }: Definition, change: Change): Promise<boolean> {
  if (parent.type === "root") {
    return !change.head.roots.some((root) => root.path === parent.path && root.fault);
  }
  const pair = byId(change.pairs).get(parent.id);
  return pair?.head ? (await resourcesOf(pair.head)) !== undefined : !pair?.unknown;
}

function observe(app: App, severity: Severity, message: string): Observation {
  const subject = { definition: app.definition, path: ["spec", "project"] };
  return { rule: "project-missing", severity, message, identity: app.manifest.spec.project, owner: app, subject };
}
