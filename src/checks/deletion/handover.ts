import { isTracked } from "../../argocd/tracking.ts";
import type { Change } from "../../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { isDestroyed } from "../../queries/plan.ts";
import type { ObjectFates } from "../../sync/fates/fate.ts";
import { failsOnShared } from "../../sync/options.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

/** An object that survives a move keeps its old owner's tracking mark, which FailOnSharedResource=true refuses. */
export async function refusedHandovers(fates: ObjectFates, change: Change): Promise<Observation[]> {
  const observations: Observation[] = [];
  for (const fate of fates.values()) {
    if (isDestroyed(fate) || !isTracked(fate.resource)) continue;
    for (const app of fate.newOwners.filter(failsOnShared)) {
      const [before, after] = await Promise.all([resourcesOf(pairOf(app, change)?.base), resourcesOf(app)]);
      const resource = byId(after ?? []).get(fate.resource.id);
      if (!resource || byId(before ?? []).has(resource.id)) continue;
      const message = sentences(
        `${describe(resource)} moves here, and still bears the tracking mark of its old Application`,
        "Under FailOnSharedResource=true the sync will fail",
        "Leave that option out until the move has synced",
      );
      const subject = { app, resource, path: ["metadata", "name"] };
      observations.push({
        rule: "shared-resource",
        severity: "error",
        message,
        identity: resource.id,
        owner: app,
        subject,
      });
    }
  }
  return observations;
}
