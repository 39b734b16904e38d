import { isCrd } from "../../kubernetes/identity.ts";
import type { App, Pair, Resource } from "../../model/fleet.ts";
import { isEqual } from "../../support/json.ts";
import { type Indexer, searchApps, wholeCluster } from "../../sync/cluster/search.ts";
import { optionsOf } from "../../sync/options.ts";
import {
  appliedResources,
  counterpartOf,
  definedKind,
  isUntouched,
  kindKey,
  ownDefinition,
  type Submission,
} from "../../sync/submissions.ts";
import type { ChangeContext } from "../rule.ts";

/** An object that a change leaves alone, under its CRD as it was and as it will be. */
export interface UnchangedResource {
  /** Undefined when the base renders no such CRD. */
  readonly before: Submission | undefined;
  readonly after: Submission;
  /** The CRD at head, which is where the cause lies. */
  readonly cause: { readonly app: App; readonly resource: Resource };
}

const BY_KIND: Indexer<Resource> = (resources) =>
  resources.filter(({ hooks }) => !hooks.includes("Skip")).map((resource) => [kindKey(resource), resource]);

/** The untouched objects, in the cluster's other Applications, whose CRD this one adds or changes. */
export async function resourcesUnderChangedCrds({ head }: Pair, context: ChangeContext): Promise<UnchangedResource[]> {
  if (!head) return [];
  const crds = (await appliedResources(head)).filter(isCrd);
  const found = crds.map(async (crd) => {
    const old = (await counterpartOf(head, crd, context))?.resource;
    return isEqual(old?.object.spec, crd.object.spec) ? [] : usersOf(head, crd, old, context);
  });
  return (await Promise.all(found)).flat();
}

async function usersOf(
  owner: App,
  crd: Resource,
  old: Resource | undefined,
  context: ChangeContext,
): Promise<UnchangedResource[]> {
  const { group, kind } = definedKind(crd);
  const query = { indexer: BY_KIND, key: kindKey({ group, kind }), terms: [group, kind] };
  const unchanged: UnchangedResource[] = [];
  for (const { app, value: resource } of await searchApps(
    wholeCluster(owner.instance, owner.cluster.id),
    owner,
    query,
  )) {
    if ((await ownDefinition(app, resource)) || !(await isUntouched(app, resource, context))) continue;
    // The CRD may have moved here from another Application.
    const earlier = old ?? (await context.change.base.crd(owner.cluster.id, group, kind))?.resource;
    const request = { kubeVersion: app.cluster.kubeVersion, method: optionsOf(app, resource).method };
    const under = ({ object }: Resource): Submission => ({ app, resource, request: { ...request, crd: object } });
    unchanged.push({ before: earlier && under(earlier), after: under(crd), cause: { app: owner, resource: crd } });
  }
  return unchanged;
}
