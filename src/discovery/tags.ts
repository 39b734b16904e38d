import { posix } from "node:path";
import { environmentNamedBy, stageOf, valuesStem } from "../fleet/environments.ts";
import { parentOf } from "../support/paths.ts";
import type { Candidate } from "./candidate.ts";
import type { Trial } from "./trial.ts";

const UNDER_CLUSTERS = /(?:^|\/)(?:clusters|overlays|instances)\/([^/]+)\//;
/** The words of a file's name that say what it holds, and not where it goes. */
const ROLE = /^(apps?|applications?|appsets?|applicationsets?|bootstrap|root)$/;

/** The environment or cluster that a root's place names. */
export function tagOf({ kind, root: { path }, variant }: Candidate): string | undefined {
  const isFile = kind === "file" || kind === "jsonnet";
  const folder = isFile ? parentOf(path) : path;
  const name = valuesStem(posix.basename(path));
  const found = variant ?? UNDER_CLUSTERS.exec(`${folder}/`)?.[1] ?? environmentNamedBy(isFile ? path : folder);
  if (isFile) return found === name ? fromStageOn(name) : found;
  return found ?? (kind === "kustomization" && stageOf(name) !== undefined ? name : undefined);
}

/** Whether roots of different tags give the same names, which shows that each tag has an Argo CD of its own. */
export function tagsAreInstances(trials: readonly Trial[]): boolean {
  const firstTags = new Map<string, string>();
  for (const trial of trials) {
    const tag = tagOf(trial);
    if (tag === undefined) continue;
    for (const name of trial.names) {
      if ((firstTags.get(name) ?? tag) !== tag) return true;
      firstTags.set(name, tag);
    }
  }
  return false;
}

/** The `prod-eu` of `web-prod-eu-app`. */
function fromStageOn(name: string): string {
  const words = name.split(/[-_.]/).filter((word) => !ROLE.test(word));
  const start = words.findIndex((word) => stageOf(word) !== undefined);
  return start < 0 ? name : words.slice(start).join("-");
}
