import type { LoadOptions } from "../fleet/load-instance.ts";
import { groupBy } from "../support/memo.ts";
import { type Candidate, type Mark, markOf, type PassedOver, placeOf, type Reason, unused } from "./candidate.ts";
import { whyIdle } from "./idle.ts";
import { ownersOf, rendererFinder } from "./owners.ts";
import type { Places } from "./places.ts";
import { standIns } from "./stand-ins.ts";
import { strayTest } from "./strays.ts";
import { definitionsUnder, type Trial, tryCandidates } from "./trial.ts";

export interface Selection {
  readonly roots: readonly Trial[];
  readonly passedOver: readonly PassedOver[];
  /** Every candidate that was rendered, kept or not. */
  readonly tried: readonly Trial[];
}

interface Sieve {
  readonly established: ReadonlySet<Mark>;
  readonly places: Places;
  readonly passedOver: PassedOver[];
}

/** The cheap kinds first: what their Applications render need not be tried at all. */
const WAVES: readonly Candidate["kind"][] = ["file", "kustomization", "chart", "jsonnet"];

/**
 * Keeps the candidates that give something and that nothing else renders. The `established` ones are the base's roots.
 * They stay however the change breaks or empties them, unless a new root takes them over.
 */
export async function selectRoots(
  candidates: readonly Candidate[],
  options: LoadOptions,
  { established, places }: Pick<Sieve, "established" | "places">,
): Promise<Selection> {
  const sieve: Sieve = { established, places, passedOver: [] };
  let tried: Trial[] = [];
  let live: Trial[] = [];
  const tryWave = async (wave: readonly Candidate[]): Promise<void> => {
    const trials = await tryCandidates(wave, options);
    const families = groupBy(trials, ({ root }) => root.path);
    tried = [...tried, ...trials];
    live = [...live, ...sift(trials, (trial) => whyIdle(trial, families.get(trial.root.path) ?? []), sieve)];
  };

  const current = sift(
    candidates,
    ({ root }) => (places.isRetired(root.path) ? "archived or disabled" : undefined),
    sieve,
  );
  for (const kind of WAVES) {
    const wave = current.filter((candidate) => candidate.kind === kind);
    if (wave.length > 0) await tryWave(sift(wave, needlessTest(live), sieve));
  }
  const nextParts = (): Candidate[] => standIns(live, { tried, established });
  for (let parts = nextParts(); parts.length > 0; parts = nextParts()) await tryWave(parts);
  return { roots: topmost(live, sieve), passedOver: sieve.passedOver, tried };
}

/** Those that no other renders, less the strays. What only a stray renders is considered again without it. */
function topmost(live: readonly Trial[], sieve: Sieve): Trial[] {
  const isOld = ({ mark }: Trial): boolean => sieve.established.has(mark);
  const owned = new Map([...ownersOf(live)].filter(([trial, owner]) => !isOld(trial) || !isOld(owner)));
  const unowned = live.filter((trial) => !owned.has(trial));
  const roots = new Set(sift(unowned, strayTest(unowned, sieve.places), sieve));
  if ([...owned.values()].some((owner) => !owned.has(owner) && !roots.has(owner))) {
    const rest = live.filter((trial) => owned.has(trial) || roots.has(trial));
    return topmost(rest, sieve);
  }
  for (const [trial, owner] of owned) sieve.passedOver.push({ path: placeOf(trial), ...renderedUnder(owner) });
  return [...roots];
}

/** Drops the items that have a reason against them, and notes it. */
function sift<T extends Candidate>(items: readonly T[], whyNot: (item: T) => Reason | undefined, sieve: Sieve): T[] {
  return items.filter((item) => {
    const reason = sieve.established.has(markOf(item)) ? undefined : whyNot(item);
    if (reason) sieve.passedOver.push({ path: placeOf(item), ...(typeof reason === "string" ? { reason } : reason) });
    return !reason;
  });
}

/** Gives a function that tells why a candidate is not worth rendering, after these trials. */
function needlessTest(trials: readonly Trial[]): (candidate: Candidate) => Reason | undefined {
  const renderersOf = rendererFinder(trials);
  const hasJsonnetParent = trials
    .flatMap(definitionsUnder)
    .some(({ rendered }) => rendered?.file?.endsWith(".jsonnet"));
  return (candidate) => {
    const [renderer] = renderersOf(candidate);
    if (renderer) return renderedUnder(renderer);
    const isSpare = candidate.kind === "jsonnet" && hasJsonnetParent;
    return isSpare ? unused("a Jsonnet program that no Application renders") : undefined;
  };
}

function renderedUnder({ root }: Trial): ReturnType<typeof unused> {
  return unused(`rendered under ${root.path}`);
}
