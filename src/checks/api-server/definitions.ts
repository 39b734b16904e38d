import { ownCrd } from "../../argocd/own-crds.ts";
import { defaultKubeVersion } from "../../argocd/version.ts";
import type { App, AppSet, Definition, Instance } from "../../model/fleet.ts";
import { isEqual, stringAt } from "../../support/json.ts";
import { loadServer } from "../../sync/submissions.ts";
import { hasPlaceholder } from "../project/placeholder.ts";
import type { Observation, RuleContext } from "../rule.ts";
import { isUndecodableField } from "./undecodable.ts";
import { reportProblem } from "./wording.ts";

// Applications, sets and projects that no Application renders: those of roots, and those that sets generate.

export async function inspectDefinition(
  definition: Definition,
  instance: Instance,
  owner?: App | AppSet,
): Promise<Observation[]> {
  const { object, parent, namespace, name } = definition;
  if (parent.type === "application") return [];
  const kind = stringAt(object, "kind") ?? "";
  const request = {
    kubeVersion: defaultKubeVersion(instance.settings.version),
    method: "client-side",
    crd: ownCrd("argoproj.io", kind),
  } as const;
  const problems = (await (await loadServer()).problemsOf(object, request)) ?? [];
  return (
    problems
      // A set's controller writes the spec itself, from its own types. Leftover placeholders have their own rule.
      .filter(
        ({ path }) =>
          parent.type === "root" ||
          (path[0] === "metadata" && !(path[1] === "name" && (!name || hasPlaceholder(name)))),
      )
      .filter((problem) => !isUndecodableField(problem, object, instance))
      .map((problem) => ({
        ...reportProblem(problem, { kind, namespace, name, object }),
        owner,
        subject: { definition, path: problem.path },
      }))
  );
}

/** The sets and projects of an instance's roots that differ between the sides. */
export async function inspectRootDefinitions(instance: Instance, { change }: RuleContext): Promise<Observation[]> {
  const definitionsOf = ({ projects, sets }: Instance): Map<string, { definition: Definition; owner?: AppSet }> =>
    new Map([
      ...projects.map((definition) => [`project ${definition.namespace}/${definition.name}`, { definition }] as const),
      ...sets.map((owner) => [owner.id, { definition: owner.definition, owner }] as const),
    ]);
  const otherSide = change && (change.head === instance ? change.base : change.head);
  const others = otherSide && definitionsOf(otherSide);
  const changed = [...definitionsOf(instance)].filter(
    ([key, { definition }]) => !isEqual(definition.object, others?.get(key)?.definition.object),
  );
  return (
    await Promise.all(changed.map(([, { definition, owner }]) => inspectDefinition(definition, instance, owner)))
  ).flat();
}
