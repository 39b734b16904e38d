// The words that name environments.

import { memoize } from "./memo.ts";
import { sharedCache } from "./shared-cache.ts";

/** The stages in promotion order, each with its environments. Spellings of one environment are joined by spaces. */
const STAGES = [
  ["development dev", "devel", "develop", "local", "minikube", "k3d", "sandbox", "sbx", "playground", "preview", "lab"],
  ["test", "testing", "tst", "ci", "qa", "int", "integration", "sit", "load", "perf"],
  ["staging stage stg", "uat", "acc", "acceptance", "nonprod", "preprod", "preproduction", "canary"],
  ["production prod prd", "live"],
].map((environments) => environments.map((spellings) => spellings.split(" ")));

const ENVIRONMENTS = STAGES.flat();
const STAGE_BY_WORD = new Map(STAGES.flatMap((names, stage) => names.flat().map((word) => [word, stage] as const)));

/** These name other things too often to be taken for an environment wherever they stand. */
const AMBIGUOUS = /^(local|minikube|k3d|lab|ci|load|preview|live|int|acc|sit|perf|canary|sandbox|playground)$/;

const stagesByName = sharedCache<string, number | undefined>();

/** The last stage. */
export const PRODUCTION = STAGES.length - 1;

/** The latest stage that any word of a name gives: production for `web-prod-eu`. */
export function stageOf(name: string): number | undefined {
  return memoize(stagesByName, name, () => latestStageIn(name));
}

function latestStageIn(name: string): number | undefined {
  const stages = name
    .toLowerCase()
    .replace(/\b(non|pre)[-_]prod/, "$1prod")
    .split(/[^a-z]+/)
    .flatMap((word) => STAGE_BY_WORD.get(word) ?? []);
  return stages.length > 0 ? Math.max(...stages) : undefined;
}

/** Whether a folder with this name is an environment wherever it stands, like `prod` or `staging-2`. */
export function isEnvironmentName(name: string): boolean {
  return !AMBIGUOUS.test(name) && STAGE_BY_WORD.has(name.replace(/-?\d+$/, ""));
}

/** `production`, `prod` and `prd`, for any of the three. */
export function environmentSpellings(environment: string): string[] {
  return ENVIRONMENTS.find((spellings) => spellings.includes(environment)) ?? [environment];
}
