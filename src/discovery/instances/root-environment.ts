import { posix } from "node:path";
import { environmentNamedBy, valuesStem } from "../../fleet/environments.ts";
import { stageOf } from "../../support/environment-names.ts";
import { parentOf } from "../../support/paths.ts";
import type { RootCandidate } from "../candidates/candidate.ts";
import { CONTENT_WORD, UNDER_CLUSTERS } from "../heuristics.ts";
import type { RenderedCandidate } from "../roots/rendered-candidate.ts";

/** The environment or cluster that a root's path or values file names. */
export function environmentOfRoot({ kind, root: { path }, variant }: RootCandidate): string | undefined {
  const isFile = kind === "file" || kind === "jsonnet";
  const folder = isFile ? parentOf(path) : path;
  const name = valuesStem(posix.basename(path));
  const found = variant ?? UNDER_CLUSTERS.exec(`${folder}/`)?.[1] ?? environmentNamedBy(isFile ? path : folder);
  if (isFile) return found === name ? fromStageOn(name) : found;
  return found ?? (kind === "kustomization" && stageOf(name) !== undefined ? name : undefined);
}

/** Whether roots of different environments give the same names, which shows that each has an Argo CD of its own. */
export function hasInstancePerEnvironment(candidates: readonly RenderedCandidate[]): boolean {
  const firstEnvironments = new Map<string, string>();
  for (const candidate of candidates) {
    const environment = environmentOfRoot(candidate);
    if (environment === undefined) continue;
    for (const name of candidate.names) {
      if ((firstEnvironments.get(name) ?? environment) !== environment) return true;
      firstEnvironments.set(name, environment);
    }
  }
  return false;
}

/** The `prod-eu` of `web-prod-eu-app`. */
function fromStageOn(name: string): string {
  const words = name.split(/[-_.]/).filter((word) => !CONTENT_WORD.test(word));
  const start = words.findIndex((word) => stageOf(word) !== undefined);
  return start < 0 ? name : words.slice(start).join("-");
}
