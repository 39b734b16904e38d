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

/** Matches and captures any of these names, the longest first, where no letter or digit adjoins it. */
export function wholeWords(names: readonly string[]): RegExp {
  const choices = names
    .toSorted((a, b) => b.length - a.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(?<![A-Za-z0-9])(${choices.join("|")})(?![A-Za-z0-9])`, "g");
}
