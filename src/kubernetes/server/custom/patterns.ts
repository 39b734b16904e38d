import type { RE2JS } from "re2js";
import { memoize } from "../../../support/memo.ts";
import { sharedCache } from "../../../support/shared-cache.ts";

let engine: typeof RE2JS | undefined;
const compiled = sharedCache<string, RE2JS | undefined>();

/** To be awaited before `compilePattern`. A CRD's patterns are Go's, and come from a pull request, so none may backtrack. */
export async function loadPatterns(): Promise<void> {
  engine ??= (await import("re2js")).RE2JS;
}

/** Undefined for a pattern that Go would not compile. */
export function compilePattern(pattern: string): RE2JS | undefined {
  const loaded = engine;
  if (!loaded) throw new Error("loadPatterns() was not awaited");
  return memoize(compiled, pattern, () => {
    try {
      return loaded.compile(pattern);
    } catch {
      return undefined;
    }
  });
}
