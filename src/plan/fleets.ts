import { lacksClusters } from "../discovery/assumed-clusters/index.ts";
import { asFault } from "../model/errors.ts";
import type { Fleet, Instance } from "../model/fleet.ts";
import { once } from "../model/memo.ts";
import type { UntouchedApps } from "../secrets/index.ts";
import type { Ends } from "./ends.ts";
import type { InstancePair } from "./instance-pairs.ts";
import { withFolders } from "./inputs.ts";
import { openMemory } from "./memory.ts";
import { otherSpellings } from "./own-url.ts";
import type { Session } from "./session.ts";
import { type Visit, visitAfresh, visitKnown } from "./shortcuts.ts";
import { openSides, type SideOptions } from "./sides.ts";
import { type Part, summarise, type Summary } from "./summaries.ts";
import { survey, type Survey } from "./survey.ts";
import { type Both, fleetOf, followsBranch, standInFor, walkerOf } from "./walker.ts";

export interface Fleets extends Both<Fleet> {
  readonly ends: Ends;
  readonly survey: Survey & {
    /** Walks both sides again, with these branches read at each side. */
    walk(promotesTo: SideOptions["promotesTo"]): Promise<Both<Fleet>>;
  };
  /** The plan's parts for what the change leaves alone, which is in neither fleet. */
  readonly summaries: readonly Part[];
  /** The Applications among those that may have secret values. */
  readonly appsWithSecrets: readonly UntouchedApps[];
  /** Whether a check has asked for an Application that was left out of its instance. */
  hasMissed(): boolean;
  /** Keeps what was learnt of the base, for the pull requests that start from it. */
  remember(): Promise<void>;
}

/**
 * What a command needs of the fleets: every Application's objects, every Application, the instances that the change
 * reaches, or only the leaves that it reaches. A summary stands for the rest.
 */
export type Need = "objects" | "applications" | "instances" | "leaves";

/** Walks as much of both sides as the change reaches. */
export async function walkFleets(session: Session, ends: Ends, need: Need): Promise<Fleets> {
  const { configs, urls } = ends;
  const sides = openSides(session, ends);
  const memory = once(() =>
    openMemory(session, { snapshot: ends.base.snapshot, config: configs.base, configPath: configs.path, urls }),
  );
  const takesShortcuts = need === "instances" || need === "leaves";
  const recalled = takesShortcuts && ends.edited ? await memory().recall(sides.base.sources) : undefined;
  const surveyed = await survey(session, ends, recalled);
  const { pairs, isShared } = surveyed;
  const edited = takesShortcuts && isShared && ends.edited ? withFolders(ends.edited) : undefined;
  const known = new Map(recalled?.summaries);
  const standIns = pairs.map(standInFor);
  const fresh = new Map<string, Summary>();
  const allPromoted = once(() => openSides(session, ends, () => true));
  const isCached = session.options.cacheDir !== undefined;
  const underway: Promise<unknown>[] = [];
  let hasMissed = false;

  async function summaryOf(instance: Instance, pair: InstancePair): Promise<Summary | undefined> {
    // A summary is for `diff`, which infers the clusters that git lacks.
    if (!surveyed.assumesClusters && lacksClusters(instance)) return undefined;
    const promoted = followsBranch(instance)
      ? await walkerOf(pair, allPromoted(), surveyed).base().catch(asFault)
      : instance;
    if (promoted instanceof Error) return undefined;
    const fleet = fleetOf(
      sides.base,
      standIns.map((other) => (other.name === instance.name ? instance : other)),
    );
    // The walk is then made again, with those URLs for this repository.
    if (otherSpellings(fleet, ends, session).length > 0) return undefined;
    const isRendered = need === "objects";
    const summary = await summarise(instance, { fleet, promoted, config: configs.base, session, isRendered });
    if (summary) fresh.set(instance.name, summary);
    return summary;
  }

  /** Starts what will be asked of an instance, so that no core waits for the slowest walk, or for the last render. */
  function getAhead(walked: Both<Instance>, pair: InstancePair): Both<Instance> {
    const apps = need === "objects" ? walked.head.applications : [];
    const summary = isCached && ends.base === ends.head ? summaryOf(walked.base, pair) : undefined;
    if (summary) underway.push(summary);
    // A failure is met by whoever asks.
    void Promise.allSettled([summary, ...apps.map((app) => app.outcome())]);
    return walked;
  }

  async function visit(pair: InstancePair): Promise<Visit> {
    const [walker, summary] = [walkerOf(pair, sides, surveyed), known.get(pair.base.name)];
    if (!edited) return { walked: getAhead(await walker.both(), pair) };
    if (!summary) return visitAfresh(walker, edited, (base) => summaryOf(base, pair));
    const onMiss = need === "leaves" ? (): void => void (hasMissed = true) : undefined;
    return visitKnown(walker, { edited, summary, onMiss });
  }

  /** A value may be copied from a Secret that this side has, and the branch which its Application follows has not yet. */
  function waitingApps(pair: InstancePair): UntouchedApps {
    const walk = (): Promise<Instance> => walkerOf(pair, allPromoted(), surveyed).base();
    return { load: async () => (await walk()).applications.filter(({ branch }) => branch) };
  }
  const hasWaitingSecrets = ({ base: { name } }: InstancePair): boolean =>
    (known.get(name) ?? fresh.get(name))?.hasWaitingSecrets === true;

  const fleetsOf = (on: typeof sides, walked: readonly (Both<Instance> | undefined)[]): Both<Fleet> => {
    const at = (end: "base" | "head"): Instance[] => standIns.map((empty, index) => walked[index]?.[end] ?? empty);
    return { base: fleetOf(on.base, at("base")), head: fleetOf(on.head, at("head")) };
  };
  const visits = await Promise.all(pairs.map(visit));
  const fleets = fleetsOf(
    sides,
    visits.map(({ walked }) => walked),
  );
  const rests = visits.flatMap(({ rest }) => rest ?? []);
  return {
    ends,
    survey: {
      ...surveyed,
      async walk(promotesTo) {
        const promoted = openSides(session, ends, promotesTo);
        const walks = pairs.map(async (pair, index) => {
          const { walked, rest } = visits[index] as Visit;
          // Where a summary stands for anything, the edit reaches nothing that follows a branch.
          const mayDiffer = walked && !rest && [walked.base, walked.head].some(followsBranch);
          return mayDiffer ? walkerOf(pair, promoted, surveyed).both() : undefined;
        });
        return fleetsOf(promoted, await Promise.all(walks));
      },
    },
    ...fleets,
    summaries: rests,
    appsWithSecrets: [
      ...rests.flatMap((rest) => rest.appsWithSecrets ?? []),
      ...pairs.filter((pair, index) => visits[index]?.rest && hasWaitingSecrets(pair)).map(waitingApps),
    ],
    hasMissed: () => hasMissed,
    async remember() {
      await Promise.all(underway);
      const hasNews = ends.base === ends.head || (edited && (!recalled || fresh.size > 0));
      if (!isCached || !hasNews) return;
      const { instances, passedOver, watched } = surveyed.discovery;
      await memory().keep({ discovery: { instances, passedOver, watched }, summaries: [...known, ...fresh] });
    },
  };
}
