import type { App, Change, Resource } from "../../model/fleet.ts";
import { pairOf } from "../../queries/change.ts";
import { BY_ID, searchApps, searchTermsForManifest, wholeCluster } from "../cluster/search.ts";

/** The other Applications that render, at head, an object which this Application of the base gives up. */
export async function newOwnersOf(resource: Resource, app: App, change: Change): Promise<App[]> {
  const query = { indexer: BY_ID, key: resource.id, terms: searchTermsForManifest(resource) };
  const hits = await searchApps(wholeCluster(change.head, app.cluster.id), pairOf(app, change)?.head ?? app, query);
  return hits.map((hit) => hit.app).filter(({ id }) => id !== app.id);
}
