import { knowledgeOf } from "../discovery/knowledge.ts";
import type { Side } from "../discovery/side.ts";
import type { InstanceSpec } from "../discovery/spec.ts";
import { walkInstance, type WalkOptions } from "../discovery/walk.ts";
import type { Fleet, Instance } from "../model/fleet.ts";
import { once } from "../model/memo.ts";
import type { Ends } from "./ends.ts";
import type { InstancePair } from "./instance-pairs.ts";
import { openMemory } from "./memory.ts";
import type { Session } from "./session.ts";
import { openSides, type SideOptions } from "./sides.ts";
import { canSummarise, emptied, inputsOf, isAmong, summarise, type Summary } from "./summaries.ts";
import { survey, type Survey, walkOptions } from "./survey.ts";

export interface Fleets {
  readonly ends: Ends;
  readonly survey: Survey & {
    /** Walks both sides again, with these branches read at each side. */
    walk(promotesTo: SideOptions["promotesTo"]): Promise<{ base: Fleet; head: Fleet }>;
  };
  readonly base: Fleet;
  readonly head: Fleet;
  /** Of the instances that the change leaves alone. These are empty in both fleets. */
  readonly summaries: readonly Summary[];
  /** Keeps what was learnt of the base, for the pull requests that start from it. */
  remember(): Promise<void>;
}

/** Walks both sides. With `summaries`, an instance that the change leaves alone is walked on one side, or on none. */
export async function walkFleets(session: Session, ends: Ends, options: { summaries: boolean }): Promise<Fleets> {
  const { configs, urls } = ends;
  const edited = options.summaries ? ends.edited : undefined;
  const sides = openSides(session, ends);
  const memory = once(() =>
    openMemory(session, { snapshot: ends.base.snapshot, config: configs.base, configPath: configs.path, urls }),
  );
  const recalled = edited && (await memory().recall(sides.base.sources));
  const surveyed = await survey(session, ends, recalled?.discovery);
  const isAlone = (inputs: ReadonlySet<string>): boolean =>
    edited?.every((path) => !isAmong(path, inputs)) === true && surveyed.isShared;
  const known = new Map(recalled?.summaries);
  const skipped = new Map([...known].filter(([, { inputs }]) => isAlone(new Set(inputs))));

  const walker = walkerOf(surveyed, skipped);
  const bases = walker.bases(sides.base);
  const context = once(async () => ({
    fleet: fleetOf(sides.base, await Promise.all(bases)),
    config: configs.base,
    session,
  }));
  const summarised = async (isWanted: (instance: Instance) => boolean): Promise<(readonly [string, Summary])[]> => {
    const wanted = (await Promise.all(bases)).filter((instance) => isWanted(instance) && canSummarise(instance));
    return Promise.all(
      wanted.map(async (instance) => [instance.name, await summarise(instance, await context())] as const),
    );
  };
  // A sole instance is nearly always touched, and its two sides are best walked at once.
  const mayBeAlone = edited && surveyed.isShared && (surveyed.pairs.length > 1 || edited.length === 0);
  const fresh = mayBeAlone
    ? await summarised((instance) => !known.has(instance.name) && isAlone(inputsOf(instance)))
    : [];
  const lookups = session.ledger.lookups();
  for (const [name, summary] of fresh) skipped.set(name, summary);

  const { instances, passedOver, watched } = surveyed.discovery;
  const keep = (summaries: typeof fresh, answered: typeof lookups): Promise<void> =>
    memory().keep({ discovery: { instances, passedOver, watched }, summaries: [...known, ...summaries] }, answered);
  return {
    ends,
    survey: {
      ...surveyed,
      walk(promotesTo) {
        const promoted = openSides(session, ends, promotesTo);
        return walker.both(promoted, walker.bases(promoted.base));
      },
    },
    ...(await walker.both(sides, bases)),
    summaries: [...skipped.values()],
    async remember() {
      if (session.options.cacheDir === undefined) return;
      if (ends.base === ends.head) await keep(await summarised(() => true), session.ledger.lookups());
      else if (edited && surveyed.isShared && (fresh.length > 0 || !recalled)) await keep(fresh, lookups);
    },
  };
}

interface Walker {
  bases(side: Side): Promise<Instance>[];
  both(sides: { base: Side; head: Side }, bases: readonly Promise<Instance>[]): Promise<{ base: Fleet; head: Fleet }>;
}

function walkerOf(surveyed: Survey, skipped: ReadonlyMap<string, Summary>): Walker {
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

function fleetOf({ snapshot }: Side, instances: readonly Instance[]): Fleet {
  return { snapshot, instances, applications: instances.flatMap(({ applications }) => applications) };
}
