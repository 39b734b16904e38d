import { environmentSpellings } from "./environment-names.ts";
import { wholeWords } from "./regexp.ts";

/** A name less the parts that spell its environment: `web-prod` and `production-web` are both `web` in production. */
export function withoutEnvironment(name: string, environment: string): string {
  const spellings = environmentSpellings(environment);
  return (
    name
      .replace(wholeWords(spellings), "")
      .replace(/([-_.])[-_.]+/g, "$1")
      .replace(/^[-_.]|[-_.]$/g, "") || name
  );
}
