import type { Fleet, Instance } from "../model/fleet.ts";
import { once } from "../model/memo.ts";
import type { Ends } from "./ends.ts";
import type { Lookup } from "./ledger.ts";
import { openMemory } from "./memory.ts";
import type { Session } from "./session.ts";
import { openSides, type SideOptions } from "./sides.ts";
import { canSummarise, inputsOf, isAmong, summarise, type Summary } from "./summaries.ts";
import { survey, type Survey } from "./survey.ts";
import { fleetOf, walkerOf } from "./walker.ts";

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

type Named = readonly (readonly [string, Summary])[];

/** Walks both sides. With `summaries`, an instance that the change leaves alone is walked on one side, or on none. */
export async function walkFleets(session: Session, ends: Ends, options: { summaries: boolean }): Promise<Fleets> {
  const { configs, urls } = ends;
  const sides = openSides(session, ends);
  const memory = once(() =>
    openMemory(session, { snapshot: ends.base.snapshot, config: configs.base, configPath: configs.path, urls }),
  );
  const recalled = options.summaries && ends.edited ? await memory().recall(sides.base.sources) : undefined;
  const surveyed = await survey(session, ends, recalled?.discovery);
  const edited = options.summaries && surveyed.isShared ? ends.edited : undefined;
  const isAlone = (inputs: ReadonlySet<string>): boolean => edited?.every((path) => !isAmong(path, inputs)) === true;
  const known = new Map(recalled?.summaries);
  const reused = [...known].filter(([, { inputs }]) => isAlone(new Set(inputs)));
  const skipped = new Set(reused.map(([name]) => name));

  const walker = walkerOf(surveyed, skipped);
  const bases = walker.bases(sides.base);
  const summarised = async (instances: readonly Instance[]): Promise<Named> => {
    const context = { fleet: fleetOf(sides.base, await Promise.all(bases)), config: configs.base, session };
    return Promise.all(instances.map(async (instance) => [instance.name, await summarise(instance, context)] as const));
  };
  // A sole instance is nearly always touched, and its two sides are best walked at once.
  const walked = edited && (surveyed.pairs.length > 1 || edited.length === 0) ? await Promise.all(bases) : [];
  const alone = walked.filter(
    (instance) => !known.has(instance.name) && isAlone(inputsOf(instance)) && canSummarise(instance),
  );
  for (const { name } of alone) skipped.add(name);
  const askedByBase = session.ledger.lookups();
  const [fleets, fresh] = await Promise.all([walker.both(sides, bases), summarised(alone)]);

  const { instances, passedOver, watched } = surveyed.discovery;
  const keep = (summaries: Named, lookups: readonly Lookup[]): Promise<void> =>
    memory().keep({ discovery: { instances, passedOver, watched }, summaries: [...known, ...summaries] }, lookups);
  return {
    ends,
    survey: {
      ...surveyed,
      walk(promotesTo) {
        const promoted = openSides(session, ends, promotesTo);
        return walker.both(promoted, walker.bases(promoted.base));
      },
    },
    ...fleets,
    summaries: [...reused, ...fresh].map(([, summary]) => summary),
    async remember() {
      if (session.options.cacheDir === undefined) return;
      if (ends.base === ends.head)
        await keep(await summarised(fleets.base.instances.filter(canSummarise)), session.ledger.lookups());
      else if (edited && (fresh.length > 0 || !recalled)) await keep(fresh, askedByBase);
    },
  };
}
