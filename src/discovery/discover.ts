import type { Config } from "../config/schema.ts";
import type { LoadOptions } from "../fleet/load-instance.ts";
import { DEFAULT_NAMESPACE, type InstanceSpec, withDefaults } from "../fleet/spec.ts";
import { compareBytes } from "../git/snapshot.ts";
import { type Candidate, type PassedOver, placeOf } from "./candidate.ts";
import { type Candidates, findCandidates } from "./candidates.ts";
import { groupRoots } from "./group.ts";
import { continuations } from "./heirs.ts";
import type { Group } from "./membership.ts";
import { withReads } from "./named-paths.ts";
import { nameInstances } from "./names.ts";
import { carryOver, dormantIn, movedOutTest, type Precedent } from "./precedent.ts";
import { selectRoots } from "./select.ts";
import { commonest, type Trial } from "./trial.ts";

export interface Discovery {
  readonly instances: readonly InstanceSpec[];
  readonly passedOver: readonly PassedOver[];
  /** The files and folders whose edit could make a root of what was passed over. */
  readonly watched?: readonly string[];
  /** Undefined when the config lists the instances. */
  readonly precedent?: Precedent;
  /** At the head of a change: by an instance's name, that of the base's instance which it continues. */
  readonly continues?: ReadonlyMap<string, string | undefined>;
}

const MOVED_OUT = "the change moves it from under its parent";

/** Finds the roots that nothing else renders, and sorts them into instances. `base` is what the change starts from. */
export async function discover(options: LoadOptions, base?: Discovery): Promise<Discovery> {
  const { snapshot, config } = options.side;
  const found = await findCandidates(options.side);
  const before = base?.precedent;
  const carried = before && carryOver(before, found, snapshot);
  if (base && carried?.isUnchanged) {
    const instances = base.instances.map(({ name, namespace, roots }) =>
      withDefaults({ name, namespace, roots }, config),
    );
    return { ...base, instances, continues: new Map(instances.map(({ name }) => [name, name])) };
  }

  const selection = await selectRoots((carried ?? found).candidates, options, {
    established: carried?.established ?? new Set(),
    places: found.places,
  });
  const movedOut = new Set(before && selection.roots.filter(movedOutTest(before, selection.roots)));
  const roots = selection.roots.filter((root) => !movedOut.has(root));
  const groups = groupRoots(roots, before && continuations(roots, before));
  const names = namesOf(groups, before);
  const named = groups
    .map((group, index) => ({ ...group, name: names[index] ?? "" }))
    .sort((a, b) => compareBytes(a.name, b.name));
  const moved = [...movedOut].map(({ root }) => ({ path: root.path, reason: MOVED_OUT, isUnused: true }));
  const passedOver = [
    ...withReads([...found.passedOver, ...selection.passedOver, ...moved], {
      ...found,
      ...selection,
      side: options.side,
    }),
    ...(base && carried ? untried(base, carried.candidates, found) : []),
  ];
  const precedent = { snapshot, found, tried: selection.tried, instances: named };
  return {
    instances: named.map((group) => specOf(group.name, group.roots, config)),
    passedOver: passedOver.sort((a, b) => compareBytes(a.path, b.path)),
    watched: [...new Set([...dormantIn(precedent).values()].flat())],
    precedent,
    continues: new Map(named.map(({ name, continues }) => [name, continues])),
  };
}

/** What the base passed over and the head did not try again is still passed over. */
function untried(base: Discovery, tried: readonly Candidate[], found: Candidates): PassedOver[] {
  const places = new Set(found.candidates.map(placeOf));
  for (const candidate of tried) places.delete(placeOf(candidate));
  return base.passedOver.filter(({ path }) => places.has(path));
}

/** A lone instance is called by its namespace, unless the change has removed its siblings. */
function namesOf(groups: readonly Group[], before: Precedent | undefined): string[] {
  const [only] = groups;
  if (!only || groups.length > 1) return nameInstances(groups);
  const hadSiblings = before !== undefined && before.instances.length > 1;
  return [(hadSiblings ? only.continues : undefined) ?? namespaceOf(only.roots)];
}

function specOf(name: string, trials: readonly Trial[], config: Config): InstanceSpec {
  const roots = trials.toSorted((a, b) => compareBytes(a.mark, b.mark)).map(({ root }) => root);
  return withDefaults({ name, namespace: namespaceOf(trials), roots }, config);
}

function namespaceOf(roots: readonly Trial[]): string {
  return commonest(roots.flatMap(({ own, namespace }) => own.map(() => namespace))) ?? DEFAULT_NAMESPACE;
}
