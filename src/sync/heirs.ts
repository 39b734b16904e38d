import { syncOption } from "../argocd/sync-options.ts";
import type { App, Change, Resource } from "../model/fleet.ts";
import { pairOf } from "../queries/change.ts";
import { ask, BY_ID, cluesFor, wholeCluster } from "./neighbours.ts";

/** The other Applications that render, at head, an object which this Application of the base gives up. */
export async function heirsOf(resource: Resource, app: App, change: Change): Promise<App[]> {
  const instance = change.head;
  if (!instance) return [];
  const question = { indexer: BY_ID, key: resource.id, clues: cluesFor(resource) };
  const answers = await ask(wholeCluster(instance, app.cluster.id), pairOf(app, change)?.head ?? app, question);
  return answers.map((answer) => answer.app).filter(({ id }) => id !== app.id);
}

/** Such an Application refuses to sync while one of its objects bears another's tracking mark. */
export function failsOnShared(app: App): boolean {
  return syncOption("FailOnSharedResource", app.manifest) === "true";
}
