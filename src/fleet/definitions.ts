import { setPolicy, updatedApplication } from "../applicationset/policy.ts";
import { argoKindOf, decodeApplication } from "../argocd/application.ts";
import { withoutNewerFields } from "../argocd/newer-fields.ts";
import type { Application, Settings } from "../model/argocd.ts";
import type { App, Definition, Root } from "../model/fleet.ts";
import type { Preparation, RenderedObject } from "../model/rendering.ts";
import { type JsonObject, objectAt, stringAt } from "../support/json.ts";
import { memoize } from "../support/memo.ts";

const decoded = new WeakMap<JsonObject, Map<string, Application>>();

/** The Applications, sets and projects among a parent's objects. */
export function definitionsIn(
  objects: readonly RenderedObject[],
  parent: Root | App,
  defaultNamespace: string,
): Definition[] {
  return objects
    .filter(({ object }) => argoKindOf(object))
    .map((rendered) => {
      const { object } = rendered;
      const name = stringAt(object, "metadata", "name") ?? "";
      return {
        namespace: stringAt(object, "metadata", "namespace") || defaultNamespace,
        name,
        object,
        parent,
        rendered,
      };
    });
}

/** The Application as the cluster would hold it. A set may leave parts of a live one as they are. */
export async function manifestOf(
  definition: Definition,
  settings: Settings,
  findLive?: FindLive,
): Promise<Application> {
  const { object, namespace, name, parent } = definition;
  const byNamespace = memoize(decoded, object, () => new Map<string, Application>());
  const manifest = memoize(byNamespace, `${namespace} ${settings.version}`, () =>
    withoutNewerFields(decodeApplication(object, namespace), settings.version),
  );
  if (parent.type !== "set" || !findLive) return manifest;
  const set = parent.definition.object;
  const { ignoreApplicationDifferences, preservedFields } = objectAt(set, "spec");
  if (!ignoreApplicationDifferences && !preservedFields && setPolicy(set, settings).update) return manifest;
  const live = await findLive(namespace, name);
  return live ? updatedApplication(set, live, manifest, settings) : manifest;
}

/** The nearest Application above a definition, through any sets. Undefined when a root holds it. */
export function parentApplicationOf({ parent }: Definition): App | undefined {
  if (parent.type === "set") return parentApplicationOf(parent.definition);
  return parent.type === "application" ? parent : undefined;
}

/** The branch of this repository, other than the target branch, that any source follows. */
export function branchFollowedBy({ sources }: Preparation): string | undefined {
  return sources.find(({ fetched }) => fetched?.branch)?.fetched?.branch;
}

/** Whether a later definition of the same name conflicts with the first, or is only a harmless copy. */
export function isDuplicate(later: Definition, winner: Definition): boolean {
  const [parentApp, winners] = [parentApplicationOf(later), parentApplicationOf(winner)];
  // Each cluster that is sent an Application has an Argo CD of its own.
  if (parentApp && winners && parentApp.cluster.id !== winners.cluster.id) return false;
  if (winner.parent.type !== "root" || later.parent.type !== "application" || !later.rendered) return true;
  // A root that manages itself from another branch or a tag meets an older copy of itself.
  return later.parent.preparation.sources[later.rendered.source]?.fetched?.local !== "pinned";
}

/** Finds the Application that the cluster has now, which is the base's. */
export type FindLive = (namespace: string, name: string) => Promise<Application | undefined>;
