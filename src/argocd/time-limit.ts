import vm from "node:vm";

/** Runs synchronous work that a pull request could make endless, and throws when its time is up. */
export function withTimeLimit<T>(milliseconds: number, run: () => T): T {
  return vm.runInNewContext("run()", { run }, { timeout: milliseconds }) as T;
}
