import { wholeWords } from "./regexp.ts";

const SPELLINGS = [
  ["development", "dev"],
  ["staging", "stage", "stg"],
  ["production", "prod", "prd"],
];

/** A name less the parts that spell its environment: `web-prod` and `production-web` are both `web` in production. */
export function withoutEnvironment(name: string, environment: string): string {
  const spellings = SPELLINGS.find((words) => words.includes(environment)) ?? [environment];
  return (
    name
      .replace(wholeWords(spellings), "")
      .replace(/([-_.])[-_.]+/g, "$1")
      .replace(/^[-_.]|[-_.]$/g, "") || name
  );
}
