import type { Fleet } from "../discovery/find-instances.ts";
import type { InstancePair } from "../fleet/instance-pair.ts";
import type { App, Instance } from "../model/fleet.ts";
import { appsOf } from "../queries/change.ts";
import { appsWithSecrets, type SecretSources, type UntouchedApps } from "../secrets/index.ts";
import type { InstancePlan } from "./plan-instance.ts";
import type { Scope } from "./scope.ts";

// Tells masking which Applications' secret values may stand in a result.

/** `parts` are in the order of the fleet's instances. An untouched instance is loaded only if masking asks for it. */
export async function secretSourcesOfPlan(
  parts: readonly InstancePlan[],
  { instances }: Fleet,
  scope: Scope,
): Promise<SecretSources> {
  const touched = instances.filter((_, index) => parts[index]?.isTouched);
  const unloaded = instances.flatMap((instance, index): UntouchedApps[] => {
    const { isTouched, secretDigests: digests } = parts[index] as InstancePlan;
    return isTouched ? [] : [{ digests, load: () => untouchedAppsWithSecrets(instance) }];
  });
  const work = (await Promise.all(touched.map((instance) => scope.workOn(instance)))).flatMap(({ merge, promotion }) =>
    promotion ? [merge, promotion] : [merge],
  );
  const reported = new Set(work.flatMap(({ pairs }) => pairs));
  const pairs = work.flatMap(({ change }) => change.pairs);
  const affected = pairs.filter((pair) => pair.affected);
  return {
    instances: work.flatMap(({ change }) => [change.base, change.head]),
    rendered: appsOf(affected.filter((pair) => reported.has(pair))),
    affected: appsOf(affected.filter((pair) => !reported.has(pair))),
    untouched: [...asUntouched(pairs.flatMap((pair) => (pair.affected ? [] : (pair.head ?? [])))), ...unloaded],
  };
}

/** For a result about some Applications at one ref. */
export function secretSourcesAtRef(instances: readonly Instance[], rendered: readonly App[]): SecretSources {
  const isRendered = new Set(rendered);
  const others = instances.flatMap(({ applications }) => applications.filter((app) => !isRendered.has(app)));
  return { instances, rendered, untouched: asUntouched(others) };
}

/** A value may also be copied from a Secret that the base has, and that is not yet on the branch which its Application follows. */
export async function untouchedAppsWithSecrets(instance: InstancePair): Promise<App[]> {
  const [base, promoted] = await instance.baseOnEveryBranch();
  const keys = new Set(base?.applications.map(({ preparation }) => preparation.key));
  const waiting = promoted?.applications.filter(({ preparation }) => !keys.has(preparation.key)) ?? [];
  return appsWithSecrets([...(base?.applications ?? []), ...waiting]);
}

function asUntouched(apps: readonly App[]): UntouchedApps[] {
  return apps.length > 0 ? [{ load: async () => apps }] : [];
}
