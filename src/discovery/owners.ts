import { memoize } from "../support/memo.ts";
import { ANY_VALUES, type Candidate, folderMark, type Mark, markOf } from "./candidate.ts";
import type { Trial } from "./trial.ts";

/** Gives a function that lists the trials which render a candidate. */
export function rendererFinder(trials: readonly Trial[]): (candidate: Candidate & Partial<Trial>) => Trial[] {
  const [rendering, claiming] = [indexBy(trials, ({ renders }) => renders), indexBy(trials, ({ claims }) => claims)];
  return (candidate) => {
    const mark = markOf(candidate);
    // Where its Application cannot be evaluated, what needs no arguments and does render stands in for it.
    const standsIn = (candidate.kind === "file" || candidate.kind === "kustomization") && !candidate.fault;
    const marks = candidate.kind === "chart" ? [mark, folderMark(candidate.root.path, ANY_VALUES)] : [mark];
    const found = (standsIn ? [rendering] : [rendering, claiming]).flatMap((index) =>
      marks.flatMap((each) => index.get(each) ?? []),
    );
    return found.filter((other) => other.mark !== mark);
  };
}

/** For each trial that another renders, the one that stays. Of those that render each other, the largest does. */
export function ownersOf(trials: readonly Trial[]): Map<Trial, Trial> {
  const renderersOf = rendererFinder(trials);
  const renderers = new Map(trials.map((trial) => [trial, new Set(renderersOf(trial))]));
  const owners = new Map<Trial, Trial>();
  const staying = new Set<Trial>();
  for (const trial of trials.toSorted((a, b) => b.applications.length - a.applications.length)) {
    const owner = [...(renderers.get(trial) ?? [])].find(
      (other) => staying.has(other) || !renderers.get(other)?.has(trial),
    );
    if (owner) owners.set(trial, owners.get(owner) ?? owner);
    else staying.add(trial);
  }
  return owners;
}

function indexBy(trials: readonly Trial[], marksOf: (trial: Trial) => Iterable<Mark>): Map<Mark, Trial[]> {
  const index = new Map<Mark, Trial[]>();
  for (const trial of trials) for (const mark of marksOf(trial)) memoize(index, mark, () => []).push(trial);
  return index;
}
