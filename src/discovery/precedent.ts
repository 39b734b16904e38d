import { missingPartOf, rootId, valueFilesOf } from "../fleet/spec.ts";
import { changedFiles } from "../git/changed-files.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { type Candidate, type Mark, markOf } from "./candidate.ts";
import type { Candidates } from "./candidates.ts";
import { pathAndAncestors } from "./places.ts";
import { definitionsUnder, type Trial } from "./trial.ts";

/** What discovery saw at the base of a change. The head starts from it, so that both sides are judged by the same roots. */
export interface Precedent {
  readonly snapshot: Snapshot;
  readonly found: Candidates;
  readonly tried: readonly Trial[];
  readonly instances: readonly { readonly name: string; readonly roots: readonly Trial[] }[];
}

export interface Carried {
  readonly candidates: readonly Candidate[];
  /** The base's roots that are still there. */
  readonly established: ReadonlySet<Mark>;
  /** The head has the base's roots, and nothing else is worth trying. */
  readonly isUnchanged: boolean;
}

/** The base's roots, whatever became of their content, and those of the head's candidates that deserve a trial. */
export function carryOver(base: Precedent, found: Candidates, snapshot: Snapshot): Carried {
  const atHead = new Map(found.candidates.map((candidate) => [markOf(candidate), candidate]));
  const before = rootsOf(base);
  const isNewlyIncluded = (mark: Mark): boolean => isInUse(mark, found) && !isInUse(mark, base.found);
  const kept = before
    .filter(({ mark }) => !isNewlyIncluded(mark))
    .map((root) => atHead.get(root.mark) ?? root)
    .filter(({ root }) => !missingPartOf(root, snapshot));
  const established = new Set(kept.map(markOf));
  const deservesTrial = noveltyTest(base, snapshot);
  const fresh = found.candidates.filter((each) => !established.has(markOf(each)) && deservesTrial(each));

  // A chart's environment is told by comparing it with the defaults.
  const freshCharts = new Set(fresh.filter(({ variant }) => variant !== undefined).map(({ root }) => root.path));
  const defaults = found.candidates.filter(({ root, variant }) => variant === undefined && freshCharts.has(root.path));
  const ids = (roots: readonly Candidate[]): string => roots.map(({ root }) => rootId(root)).join("\n");
  return {
    candidates: [...new Set([...kept, ...fresh, ...defaults])],
    established,
    isUnchanged: fresh.length === 0 && ids(kept) === ids(before),
  };
}

/** Gives a function that tells whether a new file holds what the change took from under a parent, which will prune it. */
export function movedOutTest(base: Precedent, roots: readonly Trial[]): (trial: Trial) => boolean {
  const atHead = new Map(roots.map((root) => [root.mark, root]));
  const dropped = new Set(rootsOf(base).flatMap((before) => droppedNames(before, atHead.get(before.mark))));
  const known = new Set(rootsOf(base).map(({ mark }) => mark));
  return ({ kind, mark, own }) =>
    kind === "file" && !known.has(mark) && own.length > 0 && own.every(({ name }) => dropped.has(name));
}

/** An archived kustomization takes nothing over. */
function isInUse(mark: Mark, { included, places }: Candidates): boolean {
  const users = included.get(mark);
  return users !== undefined && (users.length === 0 || !users.every(places.isRetired));
}

function rootsOf({ instances }: Precedent): Trial[] {
  return instances.flatMap(({ roots }) => roots);
}

/** By each candidate that was passed over, the files and folders whose change could make it a root. */
export function dormantIn(precedent: Precedent): Map<Mark, readonly string[]> {
  const roots = rootsOf(precedent);
  const consumed = consumedIn(precedent);
  const [rootMarks, rootPaths] = [new Set(roots.map(markOf)), new Set(roots.map(({ root }) => root.path))];
  const dormant = precedent.tried.filter(({ mark }) => !rootMarks.has(mark) && !consumed.has(mark));
  // A chart that has roots already is edited all the time.
  return new Map(
    dormant.map(({ mark, root, inputs }) => [mark, rootPaths.has(root.path) ? valueFilesOf(root) : inputs]),
  );
}

/**
 * What the base rendered or included never becomes a root: when a change orphans it, Argo CD deletes its Applications.
 * What the base passed over is tried again only if the change touches it.
 */
function noveltyTest(base: Precedent, snapshot: Snapshot): (candidate: Candidate) => boolean {
  const [consumed, dormant] = [consumedIn(base), dormantIn(base)];
  const known = new Set(base.found.candidates.map(markOf));
  const touched = new Set(changedFiles(base.snapshot, snapshot).flatMap(pathAndAncestors));
  return (candidate) => {
    const mark = markOf(candidate);
    if (consumed.has(mark)) return false;
    return !known.has(mark) || (dormant.get(mark) ?? []).some((path) => touched.has(path));
  };
}

function consumedIn(precedent: Precedent): Set<Mark> {
  const rendered = rootsOf(precedent).flatMap(({ renders, claims }) => [...renders, ...claims]);
  return new Set([...precedent.found.included.keys(), ...rendered]);
}

/** What a root that stays no longer gives. A plain file's own documents are left out: they may move to another file. */
function droppedNames(before: Trial, after: Trial | undefined): string[] {
  if (!after) return [];
  const left = new Set(definitionsUnder(after).map(({ name }) => name));
  return definitionsUnder(before)
    .filter(
      ({ name, parent }) =>
        !left.has(name) && (parent.type === "root" ? before.kind !== "file" : parent.type !== "set"),
    )
    .map(({ name }) => name);
}
