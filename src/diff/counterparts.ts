import { sourcesOf } from "../argocd/application.ts";
import type { Config } from "../config/schema.ts";
import type { ApplicationChange, ObjectChange, VersionMove } from "../model/application-change.ts";
import type { App, Change } from "../model/fleet.ts";
import { resourcesOf } from "../queries/change.ts";
import { stageOf } from "../support/environment-names.ts";
import { groupBy, memoize } from "../support/memo.ts";
import { compareApplications, COUNTERPART_KEYS } from "./compare.ts";
import { newImages, pinOf } from "./versions.ts";

// What the same Application looks like in another environment, or on another cluster, of the same instance.

const indexes = new WeakMap<readonly App[], Map<string, App[]>[]>();

/** Adds to each moved image, chart and pin the version that the previous environment runs. It renders that for images only. */
export async function withPreviousVersions<T extends ObjectChange>(
  object: T,
  app: App,
  { change, config }: { change: Change; config: Config },
): Promise<T> {
  const isMoved = ({ type, from }: VersionMove): boolean => from !== "" && type !== "app";
  const earlier = object.versions.some(isMoved) ? previousOf(app, change, config) : undefined;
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
  { change, config }: { change: Change; config: Config },
): Promise<ApplicationChange["sameAs"]> {
  const candidates = counterpartsOf(app, change);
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
  return size > 0 && except.length <= Math.ceil(size / 2) ? { name: original.name, except } : undefined;
}

/** For each of two Applications, the parts of its name that the other lacks: `oslo` for `web-oslo` beside `web-rome`. */
function ownNamesOf(first: App, second: App): Map<App, string[]> {
  const partsOf = (app: App, other: App): [App, string[]] => [
    app,
    app.name.split("-").filter((part) => !other.name.split("-").includes(part)),
  ];
  return new Map([partsOf(first, second), partsOf(second, first)]);
}

function previousOf(app: App, change: Change, { environments = [] }: Config): App | undefined {
  const configured = environments.map(({ name }) => name);
  const isBefore = ({ environment: a }: App, { environment: b }: App): boolean =>
    configured.includes(a) && configured.includes(b)
      ? configured.indexOf(a) < configured.indexOf(b)
      : (stageOf(a) ?? Infinity) < (stageOf(b) ?? -1);
  const earlier = counterpartsOf(app, change).filter((other) => isBefore(other, app));
  const nearest = earlier.filter((one) => !earlier.some((other) => isBefore(one, other)));
  // Several on one cluster are unrelated Applications that share a chart.
  return new Set(nearest.map(({ cluster }) => cluster.id)).size === nearest.length ? nearest[0] : undefined;
}

/** The base's Applications with the same name, else with the same sources. None has a private source. */
function counterpartsOf(app: App, { base: { applications } }: Change): App[] {
  const byKey = memoize(indexes, applications, () => COUNTERPART_KEYS.map((keyOf) => groupBy(applications, keyOf)));
  const found = COUNTERPART_KEYS.map((keyOf, index) =>
    (byKey[index]?.get(keyOf(app)) ?? []).filter(({ id, preparation }) => id !== app.id && !preparation.credentialed),
  );
  return found.find(({ length }) => length > 0) ?? [];
}
