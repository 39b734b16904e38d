import { syncOption } from "../../argocd/sync-options.ts";
import type { App, Change, Resource } from "../../model/fleet.ts";
import { pairOf } from "../../queries/change.ts";
import { BY_ID, searchApps, searchTermsFor, wholeCluster } from "../cluster/search.ts";

/** The other Applications that render, at head, an object which this Application of the base gives up. */
export async function newOwnersOf(resource: Resource, app: App, change: Change): Promise<App[]> {
  const instance = change.head;
  if (!instance) return [];
  const query = { indexer: BY_ID, key: resource.id, terms: searchTermsFor(resource) };
  const hits = await searchApps(wholeCluster(instance, app.cluster.id), pairOf(app, change)?.head ?? app, query);
  return hits.map((hit) => hit.app).filter(({ id }) => id !== app.id);
}

/** Such an Application refuses to sync while one of its objects bears another's tracking mark. */
export function failsOnShared(app: App): boolean {
  return syncOption("FailOnSharedResource", app.manifest) === "true";
}
