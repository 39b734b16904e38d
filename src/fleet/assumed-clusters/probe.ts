import type { ExpandOptions, Expansion } from "../../applicationset/expand.ts";
import type { ApplicationSource, Cluster } from "../../model/argocd.ts";
import type { Fetched } from "../../model/sources.ts";
import { type NamedPath, pathsNamedBy } from "../../render/named-paths.ts";
import type { Side } from "../../sides/side.ts";
import { asFault } from "../../support/errors.ts";
import { toJsonText } from "../../support/json.ts";
import { type ClusterFacts, clusterWith } from "./facts.ts";
import { globOf, hasMarker, isTooVague, markerFor, matchesOf, type PathMatch, sourcesIn } from "./paths.ts";

/** Expands one set, with these clusters beside the known ones. */
export type ExpandWith = (
  clusters: readonly Cluster[],
  options?: Partial<Pick<ExpandOptions, "sources" | "omitsLocalCluster">>,
) => Promise<Expansion>;

/** A path that depends on the cluster, with the entries of the repository that fit it. */
export interface PathPattern {
  readonly isRequired: boolean;
  readonly isLocal: boolean;
  readonly matches: readonly PathMatch[];
}

/** How a set uses what is unknown of a cluster. */
export interface Probe {
  /** The parameters that give a repository or a revision, taken to be this repository at the target branch. */
  readonly facts: ClusterFacts;
  /** Those of git generators, which must be settled before the template can be seen. */
  readonly searched: readonly PathPattern[];
  readonly patterns: readonly PathPattern[];
  /** All that its Applications name. Empty if it generated none. */
  readonly paths: readonly NamedPath[];
  /** Globs of what they may read of this repository. Undefined if that is unknown. */
  readonly reads: readonly string[] | undefined;
  /** Whether its Applications can be evaluated once the patterns are matched. */
  readonly isEvaluable: boolean;
  /** Whether an unknown parameter reaches the renderer, in Helm values for example. */
  readonly passesParameters: boolean;
}

/** Expands a set for one cluster with a marker in place of each `unknown` parameter, and looks where those end up. */
export async function probe(
  known: ClusterFacts,
  unknown: readonly string[],
  { side, expandWith }: { side: Side; expandWith: ExpandWith },
): Promise<Probe> {
  const marked: ClusterFacts = {
    ...Object.fromEntries(unknown.map((key, index) => [key, markerFor(index)])),
    ...known,
  };
  const name = marked.name ?? "";
  const ownUrl = side.self.repoURL.replace(/^(https?:\/\/)[^/]*@/, "$1");
  const facts: Record<string, string> = {};
  /** Takes a text that is one whole marker to be `value`. */
  const settle = (text: string, value: string): string => {
    const key = unknown.find((_, index) => text === markerFor(index));
    return key === undefined || key === "name" ? text : (facts[key] ??= value);
  };
  const locate = (repoURL: string, revision: string): [string, string] => [
    settle(repoURL, ownUrl),
    settle(revision, side.self.targetRevision),
  ];
  const git = async (repoURL: string, revision: string): Promise<Fetched> => {
    const place = locate(repoURL, revision);
    // A URL with a marker in it is never asked for. The probe is then not evaluable, whatever it generates.
    return place.some(hasMarker) ? side.sources.git(ownUrl, side.self.targetRevision) : side.sources.git(...place);
  };

  const cluster = { ...clusterWith(marked), name, server: marked.server ?? `https://${name}.invalid` };
  const { applications, requests } = await expandWith([cluster], { sources: { git }, omitsLocalCluster: true });
  const sources = applications
    .filter((application) => (application.cluster ?? name) === name)
    .map(({ object }) => sourcesIn(object));
  const paths = distinct(sources.flatMap(pathsNamedBy));
  const searches = requests.searches.flatMap(({ patterns, ...search }) =>
    patterns.map((path) => ({ ...search, path, isRequired: false })).filter(({ path }) => hasMarker(path)),
  );
  const unsettled = [
    ...sources
      .flat()
      .flatMap(({ chart, repoURL = "", targetRevision = "" }) =>
        chart ? [chart, repoURL, targetRevision] : locate(repoURL, targetRevision),
      ),
    ...requests.searches.flatMap(({ repoURL, revision }) => locate(repoURL, revision)),
  ].some(hasMarker);

  const places = await Promise.all(
    [...searches, ...paths].map(async (named) => ({
      named,
      fetched: await git(named.repoURL, named.revision).catch(asFault),
    })),
  );
  const patternsAmong = (wanted: readonly NamedPath[]): PathPattern[] =>
    places
      .filter(({ named }) => wanted.includes(named) && hasMarker(named.path))
      .map(({ named, fetched }) => ({
        isRequired: named.isRequired,
        isLocal: isSide(fetched),
        matches: fetched instanceof Error || isTooVague(named.path) ? [] : matchesOf(named, fetched.snapshot, unknown),
      }));
  const local = places.filter(({ fetched }) => isSide(fetched));
  return {
    facts,
    searched: patternsAmong(searches),
    patterns: patternsAmong(paths),
    paths,
    reads: sources.length > 0 ? [...new Set(local.map(({ named }) => globOf(named, unknown)))] : undefined,
    isEvaluable: !unsettled && ![...searches, ...paths].some(({ path }) => isTooVague(path)),
    passesParameters: sources.flat().some((source) => hasMarker(toJsonText(renderOptionsOf(source)))),
  };
}

function isSide(fetched: Fetched | Error): boolean {
  return !(fetched instanceof Error) && fetched.local !== undefined;
}

function distinct(paths: readonly NamedPath[]): NamedPath[] {
  return [...new Map(paths.map((path) => [toJsonText(path), path])).values()];
}

function renderOptionsOf({ helm, kustomize, directory, plugin }: ApplicationSource): unknown {
  return [{ ...helm, valueFiles: [] }, { ...kustomize, components: [] }, directory ?? {}, plugin ?? {}];
}
