import { matchesGlob } from "../../argocd/glob.ts";
import type { Config } from "../../config/schema.ts";
import type { Resource } from "../../model/fleet.ts";
import { listed } from "../../model/wording.ts";
import { describe } from "../../sync/wording.ts";

/** Deleting one of these loses data, or takes other objects along. The gravest come first. */
const DATA_KINDS = [
  "Namespace",
  "CustomResourceDefinition.apiextensions.k8s.io",
  "PersistentVolume",
  "PersistentVolumeClaim",
  "StatefulSet.apps",
];

/** After the data, what a reviewer most wants to know is gone. */
const NOTABLE_KINDS = ["ApplicationSet", "Application", "Deployment", "Rollout", "DaemonSet", "CronJob", "Secret"];

export function holdsData(resource: Resource, { dataKinds = [] }: Config): boolean {
  const name = qualifiedKind(resource);
  return (
    DATA_KINDS.includes(name) || dataKinds.some((glob) => matchesGlob(glob, name) || matchesGlob(glob, resource.kind))
  );
}

/** Names the objects, the stateful ones first. */
export function listVictims(victims: readonly Resource[], config: Config): string {
  const rankOf = (resource: Resource): number => {
    const rankIn = (list: string[], item: string): number => (list.includes(item) ? list.indexOf(item) : list.length);
    if (holdsData(resource, config)) return rankIn(DATA_KINDS, qualifiedKind(resource));
    return DATA_KINDS.length + 1 + rankIn(NOTABLE_KINDS, resource.kind);
  };
  const ranked = victims.map((resource) => ({ resource, rank: rankOf(resource) })).sort((a, b) => a.rank - b.rank);
  return listed(ranked.map(({ resource }) => describe(resource)));
}

function qualifiedKind({ kind, group }: Resource): string {
  return group ? `${kind}.${group}` : kind;
}
