import { findInstances } from "../discovery/find-instances.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Plan } from "../model/plan.ts";
import { maskSecrets } from "../secrets/index.ts";
import { revisionsOfChange } from "../sides/revisions.ts";
import { withRun } from "../sides/run.ts";
import { openSides } from "../sides/sides.ts";
import { assemblePlan } from "./assemble.ts";
import { shareFullDiffs } from "./full-diffs.ts";
import { openInstanceCache } from "./instance-cache.ts";
import { planInstance } from "./plan-instance.ts";
import { isNarrowed, openScope } from "./scope.ts";
import { secretSourcesOfPlan } from "./secret-sources.ts";

/** The main job: what a change does to each Application, and whether it may merge. */
export function planChange(options: DiffOptions): Promise<Plan> {
  return withRun({ ...options, assumesClusters: true }, async (run) => {
    const sides = await openSides(run, await revisionsOfChange(run, options));
    const loadsEveryHead = options.all === true || isNarrowed(options);
    const cache = await openInstanceCache(sides, { mode: loadsEveryHead ? "off" : "use" });
    const fleet = await findInstances(sides, { cached: cache.base, loadsEveryHead });

    const scope = await openScope(fleet, options, (instance) => !cache.has(instance));
    const parts = await Promise.all(
      fleet.instances.map((instance) => cache.cached(instance, () => planInstance(instance, scope))),
    );
    await cache.save(fleet);

    const plan = await assemblePlan(parts, fleet, scope);
    return shareFullDiffs(await maskSecrets(plan, await secretSourcesOfPlan(parts, fleet, scope)));
  });
}
