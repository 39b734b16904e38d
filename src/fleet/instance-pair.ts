import type { Change, Instance } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import { dependsOnFilesAlone, inputsOf, type ReadPaths } from "../queries/inputs.ts";
import type { Both } from "../sides/revisions.ts";
import type { Side } from "../sides/side.ts";
import type { Sides } from "../sides/sides.ts";
import { asFault, NotEvaluatedError, type NotEvaluatedReason } from "../support/errors.ts";
import { once } from "../support/memo.ts";
import { noteUnknownChildren } from "./assumed-clusters/children.ts";
import { assumesMore, lacksClusters } from "./assumed-clusters/index.ts";
import { changeBetween } from "./change.ts";
import { branchFollowedBy, type FindLive } from "./definitions.ts";
import { loadInstance, type LoadOptions } from "./load-instance.ts";
import { abandonedRoots, type InstanceSpec } from "./spec.ts";
import type { Trust } from "./trust.ts";

/** One Argo CD on both sides of a change. Each method loads what it needs, once. */
export interface InstancePair {
  readonly name: string;
  readonly specs: Both<InstanceSpec>;
  /** What merging does to it. If the change leaves it alone, the head is not loaded, and both sides are the base. */
  onMerge(): Promise<Change>;
  /** What promoting the change does to it. Undefined unless it is touched, and something in it follows another branch. */
  onPromotion(): Promise<Change | undefined>;
  /** The base, and if anything in it follows another branch, the base as it would be once promoted there. */
  baseOnEveryBranch(): Promise<Instance[]>;
  /** What the base reads, on any branch. Undefined if it cannot be cached: see `dependsOnInputsAlone`. */
  inputs(): Promise<InstanceInputs | undefined>;
  /** Whether an instance with these inputs is the same on both sides. */
  isUntouchedWith(inputs: InstanceInputs): boolean;
}

/** As plain data, which can be cached. */
export interface InstanceInputs extends Pick<ReadPaths, "inputs"> {
  readonly watched: readonly string[];
}

export interface PairOptions {
  readonly sides: Sides;
  readonly trust: Both<Trust>;
  readonly isOneOfSeveral: boolean;
  /** Load the head whatever the base reads. */
  readonly loadsHead: boolean;
}

const TRANSIENT: readonly NotEvaluatedReason[] = ["limit", "system", "network"];

export function openInstancePair(specs: Both<InstanceSpec>, options: PairOptions): InstancePair {
  const { sides, trust, isOneOfSeveral, loadsHead } = options;
  const isUntouchedWith = ({ inputs, watched }: InstanceInputs): boolean =>
    !loadsHead && sides.leavesAlone({ inputs, watched: () => watched });

  async function load(
    end: "base" | "head",
    on: Both<Side>,
    more: Pick<LoadOptions, "findLive" | "inferredBy" | "onPrepared"> = {},
  ): Promise<Instance> {
    const assuming = sides.run.options.assumesClusters ? { end, other: more.inferredBy } : undefined;
    const given = { side: on[end], trust: trust[end], isOneOfSeveral, assuming, ...more };
    return noteUnknownChildren(await loadInstance(specs[end], given));
  }

  async function loadChange(on: Both<Side>, atBase: Promise<Instance>): Promise<Change> {
    const atHead = load("head", on, { findLive: liveApplicationsOf(atBase), inferredBy: atBase });
    const [before, head] = await Promise.all([atBase, atHead]);
    // Both sides must have the same assumed clusters, or one that only the head's files name would show as added.
    const base = assumesMore(head, before) ? await load("base", on, { inferredBy: atHead }) : before;
    return changeBetween({ base, head }, sides, abandonedRoots(specs, sides));
  }

  // The head starts to load as soon as anything at base is seen to read a changed file, so that the two overlap.
  let sawChange: (none: undefined) => void;
  const firstChange = new Promise<undefined>((resolve) => (sawChange = resolve));
  const onPrepared = (each: Preparation): void =>
    loadsHead || sides.leavesAlone(each) ? undefined : sawChange(undefined);
  const loadBase = once(() => load("base", sides, { onPrepared }));

  const baseOnEveryBranch = once(async () => {
    const base = await loadBase();
    return followsBranch(base) ? [base, await load("base", sides.onEveryBranch())] : [base];
  });
  const inputs = once(async () => {
    const bases = await loadBase().then(() => baseOnEveryBranch().catch(asFault));
    if (bases instanceof Error || !bases.every(dependsOnInputsAlone)) return undefined;
    const read = new Set(bases.flatMap((base) => [...inputsOf(base)]));
    const watched = new Set(bases.flatMap((base) => watchedBy(base, specs.base)));
    return { inputs: [...read], watched: [...watched].filter((path) => !read.has(path)) };
  });

  async function isUntouched(): Promise<boolean> {
    if (sides.head === sides.base) return true;
    const base = !loadsHead && (await Promise.race([firstChange, loadBase()]));
    if (!base || !base.sets.every((set) => sides.leavesAlone(set))) return false;
    const read = await inputs();
    return read !== undefined && isUntouchedWith(read);
  }

  const onMerge = once(async () => {
    if (!(await isUntouched())) return loadChange(sides, loadBase());
    const base = await loadBase();
    return changeBetween({ base, head: base }, { ...sides, changedFiles: [] }, []);
  });
  const onPromotion = once(async () => {
    const { base, head } = await onMerge();
    if (base === head || ![base, head].some(followsBranch)) return undefined;
    return loadChange(sides.promoted(), load("base", sides.promoted()));
  });
  return { name: specs.head.name, specs, onMerge, onPromotion, baseOnEveryBranch, inputs, isUntouchedWith };
}

function liveApplicationsOf(atBase: Promise<Instance>): FindLive {
  const byName = once(async () => {
    const { applications } = await atBase;
    return new Map(applications.map(({ namespace, name, manifest }) => [`${namespace}/${name}`, manifest]));
  });
  return async (namespace, name) => (await byName()).get(`${namespace}/${name}`);
}

function followsBranch({ roots, applications, sets }: Instance): boolean {
  return (
    [...applications, ...sets].some(({ branch }) => branch) ||
    applications.some(({ builtFor }) => builtFor) ||
    roots.some(({ preparation }) => branchFollowedBy(preparation))
  );
}

function watchedBy(instance: Instance, spec: InstanceSpec): string[] {
  const { roots, applications, sets, isOneOfSeveral } = instance;
  // Any new folder may be a missing root, show a cluster, or decide what names a lone instance's environments.
  if (roots.length < spec.roots.length || lacksClusters(instance) || !isOneOfSeveral) return [""];
  return [
    ...sets.flatMap((set) => set.watched()),
    ...[...roots, ...applications].flatMap(({ preparation }) => preparation.watched()),
  ];
}

/** False if a source reads the commit id or runs a plugin, or if something failed in a way that may be temporary. */
function dependsOnInputsAlone({ roots, applications, sets }: Instance): boolean {
  const preparations = [...roots, ...applications].map(({ preparation }) => preparation);
  const faults = [...roots, ...sets, ...preparations].map(({ fault }) => fault);
  return (
    !faults.some((fault) => fault instanceof NotEvaluatedError && TRANSIENT.includes(fault.reason)) &&
    preparations.every(dependsOnFilesAlone)
  );
}
