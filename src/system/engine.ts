import v8 from "node:v8";

const LARGE_HEAP_BYTES = 160 * 1024 * 1024;
const HEAP_CHECK_MS = 200;

/**
 * Sets V8 for a run of seconds that shares its cores with the renderers. On Node 20 the optimising compiler takes a
 * quarter of our CPU time, on code that ends before that is repaid. Later versions have a cheaper tier in between, and
 * gain nothing. Call it once the code is loaded: Node's own modules lose their compiled cache when a flag changes.
 */
export function tuneEngine(): void {
  if (process.versions.node.startsWith("20.")) v8.setFlagsFromString("--no-turbo-inlining --interrupt-budget=1000000");
  // V8 lets garbage grow to three times what is in use. That is quickest, but a large fleet then takes a gigabyte.
  const heapCheck = setInterval(() => {
    if (v8.getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES) return;
    v8.setFlagsFromString("--heap-growing-percent=35");
    clearInterval(heapCheck);
  }, HEAP_CHECK_MS).unref();
}
