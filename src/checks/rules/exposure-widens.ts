import { entryPointsOf, publicHostsOf, withoutSourceRanges } from "../exposure/entry-points.ts";
import { openedPolicies, removedPolicies, splitPeers } from "../exposure/network-policies.ts";
import { newHazards, touchedIn, warnOf } from "../hazards.ts";
import type { Rule } from "../rule.ts";

/** An existing Application can be reached from more places than before. */
export const rule: Rule = {
  async compare(pair, { change }) {
    const app = await touchedIn(pair);
    if (!app || app.before.length === 0) return [];
    const { head, before, touched } = app;
    // A host that moves from one object to another, as from an Ingress to an HTTPRoute, was public already.
    const served = new Set(before.flatMap(publicHostsOf).map(({ key }) => key));
    const edits = touched.flatMap(({ resource, earlier }) =>
      [
        ...publicHostsOf(resource).filter(({ key }) => !served.has(key)),
        ...(earlier ? [...withoutSourceRanges(earlier, resource), ...openedPolicies(earlier, resource)] : []),
      ].map((hazard) => warnOf("exposure-widens", head, resource, hazard)),
    );
    const ofPolicies = await Promise.all([removedPolicies(pair, app, change), splitPeers(app)]);
    return [...newHazards("exposure-widens", app, entryPointsOf), ...edits, ...ofPolicies.flat()];
  },
};
