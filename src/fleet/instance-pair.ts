import { noteUnknownChildren } from "./assumed-clusters/children.ts";
import { assumesMore } from "./assumed-clusters/index.ts";
import { branchFollowedBy } from "./definitions.ts";
import { controlPlaneOf } from "./control-plane.ts";
import type { Omission } from "../discovery/omission.ts";
import type { FindLive, Side } from "./trust.ts";
import { loadInstance, type LoadOptions } from "./load-instance.ts";
import type { Fleet, Instance } from "../model/fleet.ts";
import { once } from "../support/memo.ts";
import type { InstancePair } from "../discovery/pair-instances.ts";
import { type Survey, walkOptions } from "../discovery/find-instances.ts";

export interface Both<T> {
  readonly base: T;
  readonly head: T;
}

/** Walks one instance, on either side. */
export interface Walker {
  base(options?: Pick<LoadOptions, "omission" | "onPrepared">): Promise<Instance>;
  /** `atBase` is the base's walk, if that has started. */
  both(options?: { omission?: Omission; atBase?: Promise<Instance> }): Promise<Both<Instance>>;
}

export function walkerOf(pair: InstancePair, sides: Both<Side>, surveyed: Survey): Walker {
  const trust = surveyed.trustFor(pair);
  const count = surveyed.pairs.length;
  const walk = async (
    end: "base" | "head",
    options?: Partial<LoadOptions>,
    other?: Promise<Instance>,
  ): Promise<Instance> => {
    const assuming = surveyed.assumesClusters ? { end, other } : undefined;
    return noteUnknownChildren(
      await loadInstance(pair[end], { ...walkOptions(sides[end], trust[end], count), ...options, assuming }),
    );
  };
  const base: Walker["base"] = (options) => walk("base", options);
  return {
    base,
    async both({ omission, atBase = base({ omission }) } = {}) {
      const live = once(
        async () =>
          new Map(
            (await atBase).applications.map(({ namespace, name, manifest }) => [`${namespace}/${name}`, manifest]),
          ),
      );
      const findLive: FindLive = async (namespace, name) => (await live()).get(`${namespace}/${name}`);
      const atHead =
        sides.head === sides.base ? atBase : walk("head", { omission, findLive, inferredBy: atBase }, atBase);
      const [before, after] = await Promise.all([atBase, atHead]);
      // Both sides must have the same clusters, or one that only the head tells of would show as added.
      return {
        base: assumesMore(after, before) ? await walk("base", { omission, inferredBy: atHead }, atHead) : before,
        head: after,
      };
    },
  };
}

/** Keeps an instance's place in a fleet when its summary stands for it. */
export function standInFor({ base: spec }: InstancePair): Instance {
  const none = { roots: [], projects: [], sets: [], applications: [], rejects: [] };
  const unasked = { applicationsOn: () => [], crd: () => Promise.resolve(undefined) };
  return { name: spec.name, ...controlPlaneOf(spec), ...none, ...unasked, isPartial: true };
}

export function followsBranch({ roots, applications, sets }: Instance): boolean {
  return (
    [...applications, ...sets].some(({ branch }) => branch) ||
    roots.some(({ preparation }) => branchFollowedBy(preparation))
  );
}

export function fleetOf({ snapshot }: Side, instances: readonly Instance[]): Fleet {
  return { snapshot, instances, applications: instances.flatMap(({ applications }) => applications) };
}
