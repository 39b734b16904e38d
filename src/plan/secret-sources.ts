import type { App, Change, Fleet, Pair } from "../model/fleet.ts";
import type { SecretSources, UntouchedApps } from "../secrets/index.ts";
import { appsOf } from "./selection.ts";

/** For a plan that reports on these pairs. `unloaded` are the Applications that are in neither fleet. */
export function secretSourcesOfChange(
  changes: readonly Change[],
  reported: readonly Pair[],
  unloaded: readonly UntouchedApps[],
): SecretSources {
  const isReported = new Set(reported);
  const pairs = changes.flatMap((change) => change.pairs);
  const affected = pairs.filter((pair) => pair.affected);
  const others = pairs.flatMap((pair) => (pair.affected ? [] : (pair.head ?? [])));
  return {
    instances: changes.flatMap(({ base, head }) => [...base.instances, ...head.instances]),
    rendered: appsOf(affected.filter((pair) => isReported.has(pair))),
    affected: appsOf(affected.filter((pair) => !isReported.has(pair))),
    untouched: [...asUntouched(others), ...unloaded],
  };
}

/** For a result about these Applications of one fleet. */
export function secretSourcesOfFleet(fleet: Fleet, rendered: readonly App[]): SecretSources {
  const isRendered = new Set(rendered);
  const untouched = asUntouched(fleet.applications.filter((app) => !isRendered.has(app)));
  return { instances: fleet.instances, rendered, untouched };
}

function asUntouched(apps: readonly App[]): UntouchedApps[] {
  return apps.length > 0 ? [{ load: async () => apps }] : [];
}
