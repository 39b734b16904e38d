import { environmentSpellings } from "./environment-names.ts";
import { memoize } from "./memo.ts";
import { wholeWords } from "./regexp.ts";
import { sharedCache } from "./shared-cache.ts";

const patterns = sharedCache<string, RegExp>();

/** A name less the parts that spell its environment: `web-prod` and `production-web` are both `web` in production. */
export function withoutEnvironment(name: string, environment: string): string {
  const spellings = memoize(patterns, environment, () => wholeWords(environmentSpellings(environment)));
  return (
    name
      .replace(spellings, "")
      .replace(/([-_.])[-_.]+/g, "$1")
      .replace(/^[-_.]|[-_.]$/g, "") || name
  );
}
