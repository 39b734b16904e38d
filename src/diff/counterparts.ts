import { sourcesOf } from "../argocd/application.ts";
import type { Config } from "../config/schema.ts";
import type { ApplicationChange, ObjectChange, VersionMove } from "../model/application-change.ts";
import type { App, Change, Instance } from "../model/fleet.ts";
import { resourcesOf } from "../queries/change.ts";
import { stageOf } from "../support/environment-names.ts";
import { groupBy, memoize } from "../support/memo.ts";
import { compareApplications, COUNTERPART_KEYS } from "./compare.ts";
import { newImages, pinOf } from "./versions.ts";

// What the same Application looks like in another environment, or on another cluster.

export interface OtherInstances {
  readonly nearestFirst: readonly (() => Promise<Instance>)[];
  /** The one from which changes are promoted to this one. */
  readonly previous: (() => Promise<Instance>) | undefined;
}

export interface CounterpartContext {
  readonly change: Change;
  readonly config: Config;
  readonly otherInstances: OtherInstances;
}

const indexes = new WeakMap<readonly App[], Map<"name" | "sources", Map<string, App[]>>>();

/** Adds to each moved image, chart and pin the version that the previous environment runs. It renders that for images only. */
export async function withPreviousVersions<T extends ObjectChange>(
  object: T,
  app: App,
  context: CounterpartContext,
): Promise<T> {
  const isMoved = ({ type, from }: VersionMove): boolean => from !== "" && type !== "app";
  const earlier = object.versions.some(isMoved) ? await previousOf(app, context) : undefined;
  if (!earlier) return object;
  const versions = object.versions.map(async (move): Promise<VersionMove> => {
    if (!isMoved(move)) return move;
    const running =
      move.type === "image"
        ? ((await resourcesOf(earlier)) ?? []).flatMap((resource) => newImages(resource.object))
        : sourcesOf(earlier.manifest).flatMap(({ source }) => pinOf(source));
    const own = running.filter(({ type, name }) => type === move.type && name === move.name);
    const version = (own.find(({ to }) => to === move.to) ?? own[0])?.to;
    return version ? { ...move, previous: { environment: earlier.environment, version } } : move;
  });
  return { ...object, versions: await Promise.all(versions) };
}

/** The existing Application that a new one is a copy of, if at most half of their objects differ. */
export async function originalOf(
  app: App,
  { change, config, otherInstances }: CounterpartContext,
): Promise<ApplicationChange["sameAs"]> {
  let candidates = counterpartsIn(change.base, app, "name");
  for (const load of otherInstances.nearestFirst) {
    if (candidates.length > 0) break;
    candidates = counterpartsIn(await load(), app, "name");
  }
  if (candidates.length === 0) candidates = counterpartsIn(change.base, app, "sources");
  const original = candidates.find(({ environment }) => environment === app.environment) ?? candidates[0];
  if (!original) return undefined;
  const { status, resources } = await compareApplications(original, app, config, ownNamesOf(original, app));
  if (status !== "same" && status !== "different") return undefined;
  // Only the places are kept: the values may be secrets of an Application that the change does not touch.
  const except = resources
    .filter(({ change: how, hunks }) => how !== "changed" || hunks.length > 0)
    .map(({ kind, name, change: how, hunks }) => ({
      kind,
      name,
      change: how,
      fields: how === "changed" ? [...new Set(hunks.map(({ place }) => place.split(" › ")[0] ?? ""))] : [],
    }));
  const size = (await resourcesOf(app))?.length ?? 0;
  const { name, environment } = original;
  return size > 0 && except.length <= Math.ceil(size / 2) ? { name, environment, except } : undefined;
}

/** For each of two Applications, the parts of its name that the other lacks: `oslo` for `web-oslo` beside `web-rome`. */
function ownNamesOf(first: App, second: App): Map<App, string[]> {
  const partsOf = (app: App, other: App): [App, string[]] => [
    app,
    app.name.split("-").filter((part) => !other.name.split("-").includes(part)),
  ];
  return new Map([partsOf(first, second), partsOf(second, first)]);
}

async function previousOf(app: App, { change, config, otherInstances }: CounterpartContext): Promise<App | undefined> {
  const named = counterpartsIn(change.base, app, "name");
  const here = nearestBefore(app, named.length > 0 ? named : counterpartsIn(change.base, app, "sources"), config);
  if (here || !otherInstances.previous) return here;
  const there = counterpartsIn(await otherInstances.previous(), app, "name");
  return there.find(({ environment }) => environment !== app.environment);
}

function nearestBefore(app: App, counterparts: readonly App[], { environments = [] }: Config): App | undefined {
  const configured = environments.map(({ name }) => name);
  const isBefore = ({ environment: a }: App, { environment: b }: App): boolean =>
    configured.includes(a) && configured.includes(b)
      ? configured.indexOf(a) < configured.indexOf(b)
      : (stageOf(a) ?? Infinity) < (stageOf(b) ?? -1);
  const earlier = counterparts.filter((other) => isBefore(other, app));
  const nearest = earlier.filter((one) => !earlier.some((other) => isBefore(one, other)));
  // Several on one cluster are unrelated Applications that share a chart.
  return new Set(nearest.map(({ cluster }) => cluster.id)).size === nearest.length ? nearest[0] : undefined;
}

/** The other Applications with the same name, less their environment's and cluster's, or the same sources. None is private. */
function counterpartsIn({ applications }: Instance, app: App, by: "name" | "sources"): App[] {
  const keyOf = COUNTERPART_KEYS[by === "name" ? 0 : 1];
  const own = memoize(indexes, applications, () => new Map<typeof by, Map<string, App[]>>());
  const found = memoize(own, by, () => groupBy(applications, keyOf)).get(keyOf(app)) ?? [];
  return found.filter(({ id, preparation }) => id !== app.id && !preparation.credentialed);
}
