import type { Requests } from "../../applicationset/generators/generator.ts";
import type { Config } from "../../config/schema.ts";
import { pathsNamedBy } from "../../render/named-paths.ts";
import { stringAt } from "../../support/json.ts";
import type { AssumeOptions } from "./assume.ts";
import { type ClusterFacts, clusterWith, factsOf, labelsMatching, parametersNeeded } from "./facts.ts";
import { globOf, hasMarker, markerFor, sourcesIn } from "./paths.ts";

/** Several Argo CDs often share a set. An element that names a cluster which the config gives to one of them is meant for that one. */
export function withoutOthersClusters(requests: Requests, { instances = [] }: Config): Requests {
  const listed = new Set(
    instances.flatMap(({ clusters = [] }) => clusters.flatMap(({ name, server }) => [name, server])),
  );
  const isListed = ({ name, server }: ClusterFacts): boolean => listed.has(name ?? server ?? "");
  return { ...requests, unmatched: requests.unmatched.filter(({ keys }) => !isListed(factsOf(keys))) };
}

/**
 * Globs of what a set's Applications would read on the clusters that only its merge elements name. Undefined if that
 * cannot be told. The template alone says too little, since a path is often nothing but those elements' values.
 */
export async function readsOnUnmatchedClusters(
  { unmatched }: Requests,
  read: readonly string[],
  { side, namespace, expandWith }: Pick<AssumeOptions, "side" | "namespace" | "expandWith">,
): Promise<string[] | undefined> {
  const clusters = unmatched.map(({ selector, keys }, index) => {
    const marker = markerFor(index);
    const unknown = Object.fromEntries(parametersNeeded(selector, read).map((key) => [key, marker]));
    const facts = { ...unknown, ...labelsMatching(selector, [])[0], ...factsOf(keys) };
    return { ...clusterWith(facts), name: facts.name ?? marker, server: facts.server ?? `https://${marker}.invalid` };
  });
  const { applications, fault } = await expandWith(clusters);
  const names = new Set(clusters.map(({ name }) => name));
  const objects = applications.flatMap(({ cluster = "", object }) => (names.has(cluster) ? [object] : []));
  // What it deploys to Argo CD's own namespace may be further Applications.
  const mayBeParents = objects.some((object) => stringAt(object, "spec", "destination", "namespace") === namespace);
  if (fault || objects.length === 0 || mayBeParents) return undefined;
  const paths = objects.flatMap((object) => pathsNamedBy(sourcesIn(object)));
  const local = paths.filter(({ repoURL }) => hasMarker(repoURL) || side.isOwnUrl(repoURL));
  return [...new Set(local.map((named) => globOf(named, [])))];
}
