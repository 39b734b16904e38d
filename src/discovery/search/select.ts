import { posix } from "node:path";
import { NotEvaluatedError } from "../../model/errors.ts";
import { groupBy } from "../../model/memo.ts";
import type { WalkOptions } from "../walk.ts";
import { type Candidate, type Mark, markOf, type PassedOver, placeOf } from "./candidate.ts";
import { whyIdle } from "./idle.ts";
import { KUSTOMIZATION } from "./kustomizations.ts";
import { ownersOf, rendererFinder } from "./owners.ts";
import { folderOf, isRetired } from "./places.ts";
import { strayTest } from "./strays.ts";
import { definitionsUnder, type Trial, tryCandidates } from "./trial.ts";

export interface Selection {
  readonly roots: readonly Trial[];
  readonly passedOver: readonly PassedOver[];
  /** Every candidate that was rendered, kept or not. */
  readonly tried: readonly Trial[];
}

/** The cheap kinds first: what their Applications render need not be tried at all. */
const WAVES: readonly Candidate["kind"][] = ["file", "kustomization", "chart", "jsonnet"];

/**
 * Keeps the candidates that give something and that nothing else renders. The `established` ones are the base's roots.
 * They stay however the change breaks or empties them, unless a new root takes them over.
 */
export async function selectRoots(
  candidates: readonly Candidate[],
  options: WalkOptions,
  established: ReadonlySet<Mark>,
): Promise<Selection> {
  const passedOver: PassedOver[] = [];
  const tried: Trial[] = [];
  const sift = <T extends Candidate>(items: readonly T[], whyNot: (item: T) => string | undefined): T[] =>
    items.filter((item) => {
      const reason = whyNot(item);
      if (reason) passedOver.push({ path: placeOf(item), reason });
      return !reason;
    });
  const siftNew = <T extends Candidate>(items: readonly T[], whyNot: (item: T) => string | undefined): T[] =>
    sift(items, (item) => (established.has(markOf(item)) ? undefined : whyNot(item)));
  const tryWave = async (wave: readonly Candidate[]): Promise<Trial[]> => {
    const trials = await tryCandidates(wave, options);
    for (const trial of trials) tried.push(trial);
    const families = groupBy(trials, ({ root }) => root.path);
    return siftNew(trials, (trial) => whyIdle(trial, families.get(trial.root.path) ?? []));
  };

  const current = siftNew(candidates, ({ root }) => (isRetired(root.path) ? "archived or disabled" : undefined));
  let live: Trial[] = [];
  for (const kind of WAVES) {
    const wave = current.filter((candidate) => candidate.kind === kind);
    if (wave.length > 0) live = [...live, ...(await tryWave(siftNew(wave, needlessTest(live))))];
  }
  for (let parts = standIns(live, tried); parts.length > 0; parts = standIns(live, tried)) {
    live = [...live, ...(await tryWave(parts))];
  }

  const owners = ownersOf(live);
  const topmost = sift(live, (trial) => {
    const owner = owners.get(trial);
    const areBothOld = owner && established.has(trial.mark) && established.has(owner.mark);
    return owner && !areBothOld ? renderedUnder(owner) : undefined;
  });
  return { roots: siftNew(topmost, strayTest(topmost)), passedOver, tried };
}

/** Gives a function that tells why a candidate is not worth rendering, after these trials. */
function needlessTest(trials: readonly Trial[]): (candidate: Candidate) => string | undefined {
  const renderersOf = rendererFinder(trials);
  const hasJsonnetParent = trials
    .flatMap(definitionsUnder)
    .some(({ rendered }) => rendered?.file?.endsWith(".jsonnet"));
  return (candidate) => {
    const [renderer] = renderersOf(candidate);
    if (renderer) return renderedUnder(renderer);
    const isSpare = candidate.kind === "jsonnet" && hasJsonnetParent;
    return isSpare ? "a Jsonnet program that no Application renders" : undefined;
  };
}

/** The parts, not yet tried or rendered, of the kustomizations that could not be evaluated. */
function standIns(live: readonly Trial[], tried: readonly Trial[]): Candidate[] {
  const parts = live.flatMap(({ fault, parts: own }) => (fault instanceof NotEvaluatedError && own ? own() : []));
  if (parts.length === 0) return [];
  const read = new Set(live.flatMap(({ renders }) => [...renders]));
  const built = new Set([...read].filter((path) => KUSTOMIZATION.test(posix.basename(path))).map(folderOf));
  const seen = new Set(tried.map(({ mark }) => mark));
  const isOpen = (part: Candidate): boolean =>
    !seen.has(markOf(part)) && !read.has(part.root.path) && !built.has(part.root.path);
  const open = parts
    .filter(isOpen)
    .map((part) => [markOf(part), { ...part, unlisted: false, commentedOut: false }] as const);
  return [...new Map(open).values()];
}

function renderedUnder({ root }: Trial): string {
  return `rendered under ${root.path}`;
}
