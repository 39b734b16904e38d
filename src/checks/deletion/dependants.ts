import type { Config } from "../../config/schema.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { listed } from "../../support/wording.ts";
import { type Indexer, indexOfApp, searchApps, searchTermsFor, wholeCluster } from "../../sync/cluster/search.ts";
import { isLive, isNamespace } from "../../sync/fates/fate.ts";
import { definedKind } from "../../sync/submissions.ts";
import { listByImportance } from "./listing.ts";

const BY_CONTAINER: Indexer<Resource> = (resources) =>
  resources.filter(isLive).flatMap((resource) => [
    [`namespace ${resource.namespace}`, resource],
    [`kind ${resource.group}/${resource.kind}`, resource],
  ]);

/** A sentence on what is live inside a Namespace or of a CRD, all of which Kubernetes deletes with it. `app` is of the base. */
export async function describeDependants(resource: Resource, app: App, config: Config): Promise<string | undefined> {
  const query = queryFor(resource);
  if (!query) return undefined;
  const hits = await searchApps(wholeCluster(app.instance, app.cluster.id), app, { ...query, indexer: BY_CONTAINER });
  const others = hits.filter((hit) => hit.app !== app);
  const own = (await indexOfApp(app, BY_CONTAINER)).get(query.key) ?? [];
  const lost = [...own, ...others.map(({ value }) => value)];
  if (lost.length === 0) return undefined;
  const owners = [...new Set(others.map((hit) => hit.app.name))];
  const whose = owners.length > 0 ? `, which hits ${listed(owners)} too` : "";
  return `Deleting ${resource.kind} ${resource.name} deletes ${listByImportance(lost, config)}${whose}`;
}

function queryFor(resource: Resource): { key: string; terms: string[] } | undefined {
  if (isNamespace(resource)) {
    return {
      key: `namespace ${resource.name}`,
      terms: searchTermsFor({ namespace: resource.name, kind: "", name: "" }),
    };
  }
  if (!isCrd(resource)) return undefined;
  const { group, kind } = definedKind(resource);
  return { key: `kind ${group}/${kind}`, terms: [group, kind] };
}
