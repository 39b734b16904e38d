import { knowledgeOf } from "../discovery/knowledge.ts";
import type { Side } from "../discovery/side.ts";
import type { InstanceSpec } from "../discovery/spec.ts";
import { walkInstance, type WalkOptions } from "../discovery/walk.ts";
import type { Fleet, Instance } from "../model/fleet.ts";
import { once } from "../model/memo.ts";
import type { InstancePair } from "./instance-pairs.ts";
import { emptied } from "./summaries.ts";
import { type Survey, walkOptions } from "./survey.ts";

/** Walks the surveyed instances: first the bases, then the heads beside them. */
export interface Walker {
  bases(side: Side): Promise<Instance>[];
  both(sides: { base: Side; head: Side }, bases: readonly Promise<Instance>[]): Promise<{ base: Fleet; head: Fleet }>;
}

/** An instance whose name is in `skipped` by then is left empty. */
export function walkerOf(surveyed: Survey, skipped: ReadonlySet<string>): Walker {
  const { pairs } = surveyed;
  const standIn = ({ base }: InstancePair): Instance | undefined =>
    skipped.has(base.name) ? emptied({ name: base.name, settings: knowledgeOf(base).settings }) : undefined;
  return {
    bases: (side) =>
      pairs.map(
        async (pair) =>
          standIn(pair) ?? walkInstance(pair.base, walkOptions(side, surveyed.trustFor(pair).base, pairs.length)),
      ),
    async both(sides, bases) {
      const before = pairs.map(async (pair, index) => standIn(pair) ?? (bases[index] as Promise<Instance>));
      const after = pairs.map((pair, index) => {
        const atBase = before[index] as Promise<Instance>;
        if (sides.head === sides.base || skipped.has(pair.base.name)) return atBase;
        return walkHead(pair.head, atBase, walkOptions(sides.head, surveyed.trustFor(pair).head, pairs.length));
      });
      const [base, head] = await Promise.all([Promise.all(before), Promise.all(after)]);
      return { base: fleetOf(sides.base, base), head: fleetOf(sides.head, head) };
    },
  };
}

function walkHead(spec: InstanceSpec, atBase: Promise<Instance>, options: WalkOptions): Promise<Instance> {
  const live = once(
    async () =>
      new Map((await atBase).applications.map(({ namespace, name, manifest }) => [`${namespace}/${name}`, manifest])),
  );
  return walkInstance(spec, {
    ...options,
    findLive: async (namespace, name) => (await live()).get(`${namespace}/${name}`),
  });
}

export function fleetOf({ snapshot }: Side, instances: readonly Instance[]): Fleet {
  return { snapshot, instances, applications: instances.flatMap(({ applications }) => applications) };
}
