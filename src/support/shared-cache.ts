// Caches that the runs of one process may share, and that do not outlive those runs.

const caches: Map<unknown, unknown>[] = [];
let runsInProgress = 0;

/**
 * A module-level cache for a pure function of its key, such as a compiled pattern or a parsed document. Whatever
 * depends on a run (its files, its limits, a promise that it can abort) must be kept by that run instead.
 */
export function sharedCache<K, V>(): Map<K, V> {
  const cache = new Map<K, V>();
  caches.push(cache);
  return cache;
}

/** Call it as a run starts, and call the result as that run ends. The last run to end empties the caches. */
export function retainSharedCaches(): () => void {
  runsInProgress++;
  return () => {
    if (--runsInProgress === 0) for (const cache of caches) cache.clear();
  };
}
