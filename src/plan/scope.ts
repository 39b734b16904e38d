import { namesApplication } from "../argocd/application-glob.ts";
import { matchesGlob } from "../argocd/glob.ts";
import type { OtherInstances } from "../diff/counterparts.ts";
import type { Fleet } from "../discovery/find-instances.ts";
import { relatedInstances } from "../fleet/environments.ts";
import type { InstancePair } from "../fleet/instance-pair.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Change, Instance, Pair } from "../model/fleet.ts";
import type { DiffOptions, RunOptions } from "../model/options.ts";
import { appsOf, branchOf } from "../queries/change.ts";
import type { Sides } from "../sides/sides.ts";
import { UsageError } from "../support/errors.ts";
import { memoize, once } from "../support/memo.ts";
import { pairsOfShard } from "./shards.ts";

/** Which Applications this run reports on, under `--app`, `--env` and `--shard`. */
export interface Scope {
  readonly options: DiffOptions;
  readonly sides: Sides;
  /** Only the first shard reports what belongs to no affected Application. It is true of a run without shards. */
  readonly isFirstShard: boolean;
  workOn(instance: InstancePair): Promise<{ merge: Work; promotion?: Work }>;
  /** Those of the selected Applications, whichever shard has them. */
  environmentsOf(change: Change): string[];
  /** The other instances' bases, selected or not. Each is loaded only when it is asked for. */
  instancesBeside(name: string): OtherInstances;
}

/** What is to be diffed and checked of one instance, on merge or on promotion. */
export interface Work {
  readonly change: Change;
  readonly pairs: readonly Pair[];
  /** Render the unaffected Applications too. */
  readonly all: boolean;
  /** Run the rules that look at the instance as a whole. */
  readonly instanceWide: boolean;
  /** The affected Applications of every instance. */
  readonly affectedInFleet: () => Promise<Pair[]>;
}

/** `mayBeTouched` is false for an instance that is known to read no changed file, so that nothing here loads it. */
export async function openScope(
  { sides, instances }: Pick<Fleet, "sides" | "instances">,
  options: DiffOptions,
  mayBeTouched: (instance: InstancePair) => boolean,
): Promise<Scope> {
  const { shard, all = false } = options;
  const isFirstShard = (shard?.index ?? 1) === 1;
  const pairsIn = async (when: "onMerge" | "onPromotion"): Promise<Pair[]> => {
    const changes = await Promise.all(instances.filter(mayBeTouched).map(async (instance) => instance[when]()));
    return changes.flatMap((change) => change?.pairs ?? []);
  };
  if (isNarrowed(options))
    assertSelectsAny(options, appsOf((await Promise.all([pairsIn("onMerge"), pairsIn("onPromotion")])).flat()));

  const selected = (pairs: readonly Pair[]): readonly Pair[] =>
    isNarrowed(options) ? pairs.filter((pair) => appsOf([pair]).some((app) => selectsApp(options, app))) : pairs;
  const affectedIn = (when: "onMerge" | "onPromotion"): Work["affectedInFleet"] =>
    once(async () => (await pairsIn(when)).filter(({ affected }) => affected));
  const affected = { onMerge: affectedIn("onMerge"), onPromotion: affectedIn("onPromotion") };

  async function workOn(instance: InstancePair): ReturnType<Scope["workOn"]> {
    const [change, preview] = await Promise.all([instance.onMerge(), instance.onPromotion()]);
    // The part of an untouched instance is made whole in every shard, since it is cached.
    const isUntouched = change.base === change.head;
    const ofShard = (pairs: readonly Pair[]): readonly Pair[] =>
      isUntouched ? pairs : pairsOfShard(pairs, shard, instances.indexOf(instance));
    const pairs = ofShard(selected(change.pairs));
    const merge = { change, pairs, all, instanceWide: isUntouched || isFirstShard, affectedInFleet: affected.onMerge };
    if (!preview) return { merge };
    const waiting = ofShard(selected(preview.pairs).filter((pair) => pair.affected && branchOf(pair)));
    const rest = { all: false, instanceWide: false, affectedInFleet: affected.onPromotion };
    return { merge, promotion: { change: preview, pairs: waiting, ...rest } };
  }

  function instancesBeside(name: string): OtherInstances {
    const byName = new Map(instances.map((instance) => [instance.name, instance]));
    const { nearestFirst, previous } = relatedInstances(name, [...byName.keys()], sides.configs.base.environments);
    const loader = (other: string) => async (): Promise<Instance> =>
      (await (byName.get(other) as InstancePair).onMerge()).base;
    return { nearestFirst: nearestFirst.map(loader), previous: previous === undefined ? undefined : loader(previous) };
  }

  const work = new Map<InstancePair, ReturnType<Scope["workOn"]>>();
  return {
    options,
    sides,
    isFirstShard,
    instancesBeside,
    workOn: (instance) => memoize(work, instance, () => workOn(instance)),
    environmentsOf: ({ pairs }) => [
      ...new Set(selected(pairs).flatMap(({ base, head }) => (head ?? base)?.environment ?? [])),
    ],
  };
}

/** Whether `--app` or `--env` is given. */
export function isNarrowed({ apps, environments }: RunOptions): boolean {
  return Boolean(apps?.length || environments?.length);
}

export function selectsApp(options: RunOptions, { instance, name, environment }: App): boolean {
  return matches(options, { instance: instance.name, application: name, environment });
}

/** A finding about a set or a root always stays: it may stand for Applications that the filter would match. */
export function selectsFinding(options: RunOptions, finding: Finding): boolean {
  return finding.environment === undefined || matches(options, finding);
}

/** A filter that matches nothing is an error, since its empty report would read as "no changes". */
export function assertSelectsAny(options: RunOptions, all: readonly App[]): void {
  if (!isNarrowed(options) || all.some((app) => selectsApp(options, app))) return;
  const { apps = [], environments = [] } = options;
  const filter = [...apps.map((glob) => `--app ${glob}`), ...environments.map((name) => `--env ${name}`)].join(" ");
  throw new UsageError(`No Application matches ${filter}. \`wetdiff apps\` lists them with their environments.`);
}

function matches(
  { apps = [], environments = [] }: RunOptions,
  named: Pick<Finding, "instance" | "application" | "environment">,
): boolean {
  return (
    (apps.length === 0 || apps.some((glob) => namesApplication(glob, named))) &&
    (environments.length === 0 || environments.some((glob) => matchesGlob(glob, named.environment ?? "")))
  );
}
