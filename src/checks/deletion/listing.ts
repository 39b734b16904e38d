import type { Config } from "../../config/schema.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { listed } from "../../support/wording.ts";
import { holdsData } from "./data-kinds.ts";

/** The worst loss comes first. Any other kind that holds data follows these. */
const MOST_SERIOUS_KINDS = [
  "Namespace",
  "CustomResourceDefinition",
  "PersistentVolume",
  "PersistentVolumeClaim",
  "StatefulSet",
];

/** After the data, what a reviewer most wants to know is gone. */
const NOTABLE_KINDS = ["ApplicationSet", "Application", "Deployment", "Rollout", "DaemonSet", "CronJob", "Secret"];

/** Names the objects, the stateful ones first. */
export function listByImportance(lost: readonly Resource[], config: Config): string {
  const rankOf = (resource: Resource): number => {
    const rankIn = (list: string[]): number =>
      list.includes(resource.kind) ? list.indexOf(resource.kind) : list.length;
    return holdsData(resource, config)
      ? rankIn(MOST_SERIOUS_KINDS)
      : MOST_SERIOUS_KINDS.length + 1 + rankIn(NOTABLE_KINDS);
  };
  const ranked = lost.map((resource) => ({ resource, rank: rankOf(resource) })).sort((a, b) => a.rank - b.rank);
  return listed(ranked.map(({ resource }) => describe(resource)));
}
