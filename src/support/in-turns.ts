import { setImmediate } from "node:timers/promises";

/** Enough to keep every renderer and download busy. */
const AT_ONCE = 64;

/**
 * Like `Promise.all` over `map`, with only so many items in progress. Each holds its unfinished work in memory, and a
 * fleet has thousands.
 */
export async function mapInTurns<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results = new Array<R>(items.length);
  const waiting = items.entries();
  const takeTurns = async (): Promise<void> => {
    for (const [index, item] of waiting) {
      results[index] = await work(item);
      // Work that needs no process would otherwise keep timers and signals waiting until all of it is done.
      if (items.length > AT_ONCE) await setImmediate();
    }
  };
  await Promise.all(Array.from({ length: Math.min(AT_ONCE, items.length) }, takeTurns));
  return results;
}
