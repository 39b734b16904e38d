import type { Snapshot } from "../model/snapshot.ts";
import type { Fetched, Sources } from "../model/sources.ts";
import { memoize, once } from "../support/memo.ts";

/** The files of one source, as the side under review finds them. */
export interface View {
  readonly sources: Sources;
  readonly fetched: Fetched;
}

/** A result, with all that it was derived from. */
export interface Derived {
  /** Files and whole folders of the snapshot, present or not. */
  readonly watched: readonly string[];
  /** Whether what it took from elsewhere is the same for another side. */
  holdsFor?(sources: Sources): Promise<boolean>;
}

export type Memo<T> = (view: View, key: string, compute: () => Promise<T>) => Promise<T>;

const linkLists = new WeakMap<Snapshot, string>();

/** Computes once for each side and snapshot. */
export function memoByView<T>(): Memo<T> {
  const sides = new WeakMap<Sources, WeakMap<Snapshot, Map<string, Promise<T>>>>();
  return ({ sources, fetched }, key, compute) => {
    const snapshots = memoize(sides, sources, () => new WeakMap<Snapshot, Map<string, Promise<T>>>());
    const results = memoize(snapshots, fetched.snapshot, () => new Map<string, Promise<T>>());
    return memoize(results, `${standingOf(fetched)} ${key}`, compute);
  };
}

/**
 * Also lets one side have the other's result, when all that it watches is equal in the two: most charts and
 * kustomizations, on most pull requests. Its inputs then read from the other snapshot, which holds the same bytes.
 */
export function memoAcrossViews<T extends Derived>(): Memo<T> {
  const byView = memoByView<T>();
  const firsts = new Map<string, { snapshot: Snapshot; result: () => Promise<T> }>();
  return (view, key, compute) =>
    byView(view, key, async () => {
      const { snapshot, missingSubmodules } = view.fetched;
      if (missingSubmodules?.size) return compute();
      const own = once(compute);
      const first = memoize(firsts, `${standingOf(view.fetched)} ${key}`, () => ({ snapshot, result: own }));
      const result = await first.result();
      if (first.result === own) return result;
      const isEqual = areEqual(result.watched, first.snapshot, snapshot);
      return isEqual && ((await result.holdsFor?.(view.sources)) ?? true) ? result : own();
    });
}

function standingOf({ local, credentialed }: Fetched): string {
  return `${local} ${credentialed}`;
}

function areEqual(paths: readonly string[], a: Snapshot, b: Snapshot): boolean {
  const linksOf = (snapshot: Snapshot): string =>
    memoize(linkLists, snapshot, () => JSON.stringify([...snapshot.links]));
  return linksOf(a) === linksOf(b) && paths.every((path) => a.resolve(path)?.id === b.resolve(path)?.id);
}
