import type { Config } from "../config/schema.ts";
import type { LoadOptions } from "../fleet/load-instance.ts";
import { DEFAULT_NAMESPACE, type InstanceSpec, withDefaults } from "../fleet/spec.ts";
import { compareBytes } from "../git/snapshot.ts";
import { type BaseDiscovery, headCandidatesOf, movedOutTest, watchedPathsIn } from "./base-discovery.ts";
import { distinctPathOf, type PassedOver, type RootCandidate } from "./candidates/candidate.ts";
import { findCandidates, type FoundCandidates } from "./candidates/find-candidates.ts";
import { groupRoots } from "./instances/group-roots.ts";
import { matchToBase } from "./instances/match-to-base.ts";
import { nameInstances } from "./instances/name-instances.ts";
import type { RootGroup } from "./instances/root-group.ts";
import { withReads } from "./roots/passed-over-reads.ts";
import { mostCommon, type RenderedCandidate } from "./roots/rendered-candidate.ts";
import { selectRoots } from "./roots/select-roots.ts";

export interface Discovery {
  readonly instances: readonly InstanceSpec[];
  readonly passedOver: readonly PassedOver[];
  /** The files and folders whose edit could make a root of what was passed over. */
  readonly watched?: readonly string[];
  /** What the head's discovery needs if this side is the base. Undefined when the config lists the instances. */
  readonly asBase?: BaseDiscovery;
  /** At the head of a change: by an instance's name, that of the base's instance which it continues. */
  readonly continues?: ReadonlyMap<string, string | undefined>;
}

const MOVED_OUT = "the change moves it from under its parent";

/** Finds the roots that nothing else renders, and sorts them into instances. `base` is what the change starts from. */
export async function discover(options: LoadOptions, base?: Discovery): Promise<Discovery> {
  const { snapshot, config } = options.side;
  const found = await findCandidates(options.side);
  const before = base?.asBase;
  const atHead = before && headCandidatesOf(before, found, snapshot);
  if (base && atHead?.isUnchanged) {
    const instances = base.instances.map(({ name, namespace, roots }) =>
      withDefaults({ name, namespace, roots }, config),
    );
    return { ...base, instances, continues: new Map(instances.map(({ name }) => [name, name])) };
  }

  const selection = await selectRoots((atHead ?? found).candidates, options, {
    baseRoots: atHead?.baseRoots ?? new Set(),
    folderHints: found.folderHints,
  });
  const movedOut = new Set(before && selection.roots.filter(movedOutTest(before, selection.roots)));
  const roots = selection.roots.filter((root) => !movedOut.has(root));
  const groups = groupRoots(roots, before && matchToBase(roots, before));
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
    ...(base && atHead ? stillPassedOver(base, atHead.candidates, found) : []),
  ];
  const asBase = { snapshot, found, tried: selection.tried, instances: named };
  return {
    instances: named.map((group) => specOf(group.name, group.roots, config)),
    passedOver: passedOver.sort((a, b) => compareBytes(a.path, b.path)),
    watched: [...new Set([...watchedPathsIn(asBase).values()].flat())],
    asBase,
    continues: new Map(named.map(({ name, continues }) => [name, continues])),
  };
}

/** What the base passed over and the head did not try again is still passed over. */
function stillPassedOver(base: Discovery, tried: readonly RootCandidate[], found: FoundCandidates): PassedOver[] {
  const paths = new Set(found.candidates.map(distinctPathOf));
  for (const candidate of tried) paths.delete(distinctPathOf(candidate));
  return base.passedOver.filter(({ path }) => paths.has(path));
}

/** A single instance is named for its namespace, or keeps its name if the change has removed the others. */
function namesOf(groups: readonly RootGroup[], before: BaseDiscovery | undefined): string[] {
  const [only] = groups;
  if (!only || groups.length > 1) return nameInstances(groups);
  const hadSiblings = before !== undefined && before.instances.length > 1;
  return [(hadSiblings ? only.continues : undefined) ?? namespaceOf(only.roots)];
}

function specOf(name: string, candidates: readonly RenderedCandidate[], config: Config): InstanceSpec {
  const roots = candidates.toSorted((a, b) => compareBytes(a.key, b.key)).map(({ root }) => root);
  return withDefaults({ name, namespace: namespaceOf(candidates), roots }, config);
}

function namespaceOf(roots: readonly RenderedCandidate[]): string {
  return mostCommon(roots.flatMap(({ own, namespace }) => own.map(() => namespace))) ?? DEFAULT_NAMESPACE;
}
