import { setImmediate } from "node:timers/promises";

/** Enough to keep every renderer and download busy. */
const AT_ONCE = 64;
const BATCH = 256;
/** How long JavaScript runs before the event loop gets a turn. */
const TURN_MS = 10;

let turnStartedAt = 0;
let comingTurn: Promise<void> | undefined;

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
      while (isTurnOver()) await nextTurn();
    }
  };
  await Promise.all(Array.from({ length: Math.min(AT_ONCE, items.length) }, takeTurns));
  return results;
}

/**
 * Like `Promise.all` over `map`, a batch at a time. Thousands of items at once spend their time in the garbage collector.
 * Unlike `mapInTurns`, it starts a whole batch together, so the render queue can pick the slowest of them first.
 */
export async function mapInBatches<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += BATCH)
    results.push(...(await Promise.all(items.slice(start, start + BATCH).map(work))));
  return results;
}

/**
 * Whether JavaScript has run for so long that the event loop should have a turn. Until it does, no renderer that has
 * ended is followed by the next. Put `while (isTurnOver()) await nextTurn();` before a step that may be long.
 */
export function isTurnOver(): boolean {
  return performance.now() - turnStartedAt > TURN_MS;
}

/** All that wait resume together, and the first of them may use the turn up. */
export function nextTurn(): Promise<void> {
  return (comingTurn ??= setImmediate().then(() => {
    [comingTurn, turnStartedAt] = [undefined, performance.now()];
  }));
}
