export type Queue = <T>(cost: number, work: () => Promise<T>) => Promise<T>;

/** Runs the costliest waiting work first, so that no long render starts when the other cores are about to idle. */
export function createQueue(size: number): Queue {
  const waiting: { cost: number; start: () => void }[] = [];
  let [running, isSorted] = [0, true];

  function dispatch(): void {
    if (running === size) return;
    if (!isSorted) waiting.sort((a, b) => a.cost - b.cost);
    isSorted = true;
    for (; running < size && waiting.length > 0; running++) waiting.pop()?.start();
  }

  return async (cost, work) => {
    await new Promise<void>((start) => {
      waiting.push({ cost, start });
      isSorted = false;
      // Deferred, so that work queued in the same tick is sorted by cost first.
      setImmediate(dispatch);
    });
    try {
      return await work();
    } finally {
      running--;
      dispatch();
    }
  };
}
