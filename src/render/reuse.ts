// Loads each chart and kustomization once, however many Applications use it.

import type { Snapshot } from "../model/snapshot.ts";
import type { Fetched, Sources } from "../model/sources.ts";
import { memoize, once } from "../support/memo.ts";
import type { Services } from "./contract.ts";

/** A snapshot, with the side (base or head) that reads it. */
interface SideSnapshot {
  readonly sources: Sources;
  readonly fetched: Fetched;
}

/** A loaded chart or kustomization, with what decides whether the other side can reuse it. */
export interface Reusable {
  /** The files and folders of the snapshot that it depends on, absent ones included. */
  readonly watched: readonly string[];
  /** Whether its remote bases resolve to the same content for another side. */
  holdsFor?(sources: Sources): Promise<boolean>;
}

type Memo<T> = (view: SideSnapshot, key: string, compute: () => Promise<T>) => Promise<T>;

const linkLists = new WeakMap<Snapshot, string>();

/** Computes once for each side and snapshot. */
export function memoPerSide<T>(): Memo<T> {
  const sides = new WeakMap<Sources, WeakMap<Snapshot, Map<string, Promise<T>>>>();
  return ({ sources, fetched }, key, compute) => {
    const snapshots = memoize(sides, sources, () => new WeakMap<Snapshot, Map<string, Promise<T>>>());
    const results = memoize(snapshots, fetched.snapshot, () => new Map<string, Promise<T>>());
    return memoize(results, `${accessKey(fetched)} ${key}`, compute);
  };
}

/**
 * Like `memoByView`, but the base and head of one run share a result when its `watched` paths are equal in both, as
 * they are for most charts and kustomizations. Its inputs then read from the other snapshot, which has the same bytes.
 */
export function memoAcrossSides<T extends Reusable>(): (run: Services, ...rest: Parameters<Memo<T>>) => Promise<T> {
  const byRun = new WeakMap<Services, Memo<T>>();
  return (run, ...rest) => memoize(byRun, run, () => memoForRun<T>())(...rest);
}

function memoForRun<T extends Reusable>(): Memo<T> {
  const perSide = memoPerSide<T>();
  const firsts = new Map<string, { snapshot: Snapshot; result: () => Promise<T> }>();
  return (view, key, compute) =>
    perSide(view, key, async () => {
      const { snapshot, missingSubmodules } = view.fetched;
      if (missingSubmodules?.size) return compute();
      const own = once(compute);
      const first = memoize(firsts, `${accessKey(view.fetched)} ${key}`, () => ({ snapshot, result: own }));
      const result = await first.result();
      if (first.result === own) return result;
      const isEqual = areEqual(result.watched, first.snapshot, snapshot);
      return isEqual && ((await result.holdsFor?.(view.sources)) ?? true) ? result : own();
    });
}

function accessKey({ local, credentialed }: Fetched): string {
  return `${local} ${credentialed}`;
}

function areEqual(paths: readonly string[], a: Snapshot, b: Snapshot): boolean {
  const linksOf = (snapshot: Snapshot): string =>
    memoize(linkLists, snapshot, () => JSON.stringify([...snapshot.links]));
  return linksOf(a) === linksOf(b) && paths.every((path) => a.resolve(path)?.id === b.resolve(path)?.id);
}
