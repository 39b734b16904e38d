import { missingPartOf, rootId, valueFilesOf } from "../fleet/spec.ts";
import { changedFiles } from "../git/changed-files.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { type RootCandidate, type SourceKey, sourceKeyOf } from "./candidates/candidate.ts";
import type { FoundCandidates } from "./candidates/find-candidates.ts";
import { pathAndAncestors } from "./candidates/folder-hints.ts";
import { definitionsUnder, type RenderedCandidate } from "./roots/rendered-candidate.ts";

/** What discovery saw at the base of a change. The head starts from it, so that both sides are judged by the same roots. */
export interface BaseDiscovery {
  readonly snapshot: Snapshot;
  readonly found: FoundCandidates;
  readonly tried: readonly RenderedCandidate[];
  readonly instances: readonly { readonly name: string; readonly roots: readonly RenderedCandidate[] }[];
}

export interface HeadCandidates {
  readonly candidates: readonly RootCandidate[];
  /** The base's roots that are still there. */
  readonly baseRoots: ReadonlySet<SourceKey>;
  /** The head has the same roots as the base, and no new candidate. */
  readonly isUnchanged: boolean;
}

/**
 * The candidates to render at head: the base's roots, whatever they now hold, and those that the change adds or
 * touches.
 */
export function headCandidatesOf(base: BaseDiscovery, found: FoundCandidates, snapshot: Snapshot): HeadCandidates {
  const atHead = new Map(found.candidates.map((candidate) => [sourceKeyOf(candidate), candidate]));
  const before = rootsOf(base);
  const isNewlyIncluded = (key: SourceKey): boolean => isInUse(key, found) && !isInUse(key, base.found);
  const kept = before
    .filter(({ key }) => !isNewlyIncluded(key))
    .map((root) => atHead.get(root.key) ?? root)
    .filter(({ root }) => !missingPartOf(root, snapshot));
  const baseRoots = new Set(kept.map(sourceKeyOf));
  const isWorthRendering = worthRenderingTest(base, snapshot);
  const fresh = found.candidates.filter((each) => !baseRoots.has(sourceKeyOf(each)) && isWorthRendering(each));

  // A new values file is judged by comparing its output with that of the chart's defaults, so render those too.
  const freshCharts = new Set(fresh.filter(({ variant }) => variant !== undefined).map(({ root }) => root.path));
  const defaults = found.candidates.filter(({ root, variant }) => variant === undefined && freshCharts.has(root.path));
  const ids = (roots: readonly RootCandidate[]): string => roots.map(({ root }) => rootId(root)).join("\n");
  return {
    candidates: [...new Set([...kept, ...fresh, ...defaults])],
    baseRoots,
    isUnchanged: fresh.length === 0 && ids(kept) === ids(before),
  };
}

/**
 * Gives a function that tells whether a new file holds only Applications that the change took out of a parent. The
 * parent will prune them, so the file is no new root.
 */
export function movedOutTest(
  base: BaseDiscovery,
  roots: readonly RenderedCandidate[],
): (candidate: RenderedCandidate) => boolean {
  const atHead = new Map(roots.map((root) => [root.key, root]));
  const dropped = new Set(rootsOf(base).flatMap((before) => droppedNames(before, atHead.get(before.key))));
  const known = new Set(rootsOf(base).map(({ key }) => key));
  return ({ kind, key, own }) =>
    kind === "file" && !known.has(key) && own.length > 0 && own.every(({ name }) => dropped.has(name));
}

/** Whether a kustomization includes this file or base. One in an archive does not count. */
function isInUse(key: SourceKey, { included, folderHints }: FoundCandidates): boolean {
  const users = included.get(key);
  return users !== undefined && (users.length === 0 || !users.every(folderHints.isRetired));
}

function rootsOf({ instances }: BaseDiscovery): RenderedCandidate[] {
  return instances.flatMap(({ roots }) => roots);
}

/** By each candidate that was passed over, the files and folders whose change could make it a root. */
export function watchedPathsIn(base: BaseDiscovery): Map<SourceKey, readonly string[]> {
  const roots = rootsOf(base);
  const used = renderedOrIncludedIn(base);
  const [rootKeys, rootPaths] = [new Set(roots.map(sourceKeyOf)), new Set(roots.map(({ root }) => root.path))];
  const watched = base.tried.filter(({ key }) => !rootKeys.has(key) && !used.has(key));
  // For a chart that is a root already, watch only the values file: its templates are edited all the time.
  return new Map(watched.map(({ key, root, inputs }) => [key, rootPaths.has(root.path) ? valueFilesOf(root) : inputs]));
}

/**
 * What the base rendered or included never becomes a root: when a change orphans it, Argo CD deletes its Applications.
 * What the base passed over is tried again only if the change touches it.
 */
function worthRenderingTest(base: BaseDiscovery, snapshot: Snapshot): (candidate: RootCandidate) => boolean {
  const [used, watched] = [renderedOrIncludedIn(base), watchedPathsIn(base)];
  const known = new Set(base.found.candidates.map(sourceKeyOf));
  const touched = new Set(changedFiles(base.snapshot, snapshot).flatMap(pathAndAncestors));
  return (candidate) => {
    const key = sourceKeyOf(candidate);
    if (used.has(key)) return false;
    return !known.has(key) || (watched.get(key) ?? []).some((path) => touched.has(path));
  };
}

function renderedOrIncludedIn(base: BaseDiscovery): Set<SourceKey> {
  const rendered = rootsOf(base).flatMap(({ renders, wouldRender }) => [...renders, ...wouldRender]);
  return new Set([...base.found.included.keys(), ...rendered]);
}

/**
 * The Applications and sets that a root has at base and not at head. Those written in a plain root file are left out,
 * since they may move to another file.
 */
function droppedNames(before: RenderedCandidate, after: RenderedCandidate | undefined): string[] {
  if (!after) return [];
  const left = new Set(definitionsUnder(after).map(({ name }) => name));
  return definitionsUnder(before)
    .filter(
      ({ name, parent }) =>
        !left.has(name) && (parent.type === "root" ? before.kind !== "file" : parent.type !== "set"),
    )
    .map(({ name }) => name);
}
