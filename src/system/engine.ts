import v8 from "node:v8";

/**
 * Sets V8 for a run of seconds that shares its cores with the renderers. On Node 20 the optimising compiler takes a
 * quarter of our CPU time, on code that ends before that is repaid. Later versions have a cheaper tier in between, and
 * gain nothing. Call it once the code is loaded: Node's own modules lose their compiled cache when a flag changes.
 */
export function tuneEngine(): void {
  if (process.versions.node.startsWith("20.")) v8.setFlagsFromString("--no-turbo-inlining --interrupt-budget=1000000");
}
