import { sourcesOf } from "../argocd/application.ts";
import type { Config } from "../config/schema.ts";
import type { Fold } from "../model/application-change.ts";
import type { ComparedApplication, Comparison } from "../model/comparison.ts";
import type { App, Resource } from "../model/fleet.ts";
import { UsageError } from "../support/errors.ts";
import { groupBy } from "../support/memo.ts";
import { withoutEnvironment } from "../support/own-name.ts";
import { statusOf } from "./status.ts";
import type { FieldEdit } from "./fields.ts";
import { idWithoutHash, pairObjects } from "./pairing.ts";
import { markRandomValues } from "./random.ts";
import { diffResources } from "./resources.ts";

/** What counterparts in two environments have in common, the surest first. */
export const COUNTERPART_KEYS = [(app: App): string => withoutOwnNames(app.name, app), deployed] as const;

/** How the Applications of one environment differ from their counterparts in another. Copies of Secrets' values are not masked yet. */
export async function compareEnvironments(
  all: readonly App[],
  from: string,
  to: string,
  { config }: { config: Config },
): Promise<Comparison> {
  const [left, right] = [applicationsIn(all, from), applicationsIn(all, to)];
  const pairs = pairApplications(left, right);
  const paired = new Set(pairs.flat());
  const alone = (apps: App[], side: "from" | "to"): ComparedApplication[] =>
    apps.filter((app) => !paired.has(app)).map(({ name }) => ({ [side]: name, status: `only-${side}`, resources: [] }));
  const compared = await Promise.all(pairs.map(([base, head]) => compareApplications(base, head, config)));
  const applications = [...compared, ...alone(left, "from"), ...alone(right, "to")];
  return { schemaVersion: 1, from, to, applications };
}

function applicationsIn(applications: readonly App[], environment: string): App[] {
  const byEnvironment = groupBy(applications, (app) => app.environment);
  const found = byEnvironment.get(environment);
  if (found) return found;
  throw new UsageError(
    `No Application is in "${environment}". The environments are: ${[...byEnvironment.keys()].join(", ")}.`,
  );
}

/** By name, then by what they deploy. Where one environment has more clusters, a counterpart serves several times. */
function pairApplications(left: readonly App[], right: readonly App[]): [App, App][] {
  const pairs: [App, App][] = [];
  const paired = new Set<App>();
  for (const keyOf of COUNTERPART_KEYS) {
    const waiting = (apps: readonly App[]): Map<string, App[]> =>
      groupBy(
        apps.filter((app) => !paired.has(app)),
        keyOf,
      );
    const candidates = waiting(right);
    for (const [key, ours] of waiting(left)) {
      const theirs = candidates.get(key) ?? [];
      // Many unrelated Applications can share one chart.
      if (theirs.length === 0 || (keyOf === deployed && ours.length + theirs.length > 2)) continue;
      const nth = (apps: App[], index: number): App => (apps[index] ?? apps[0]) as App;
      for (let index = 0; index < Math.max(ours.length, theirs.length); index++)
        pairs.push([nth(ours, index), nth(theirs, index)]);
      for (const app of [...ours, ...theirs]) paired.add(app);
    }
  }
  return pairs;
}

function deployed(app: App): string {
  return sourcesOf(app.manifest)
    .map(({ source }) => withoutOwnNames(source.chart ?? source.path ?? "", app))
    .join(" ");
}

/** Names and values that differ only by the environment, the cluster or `ownNames` count as equal. */
export async function compareApplications(
  base: App,
  head: App,
  config: Config,
  ownNames?: ReadonlyMap<App, readonly string[]>,
): Promise<ComparedApplication> {
  const bare = (text: string, app: App): string =>
    (ownNames?.get(app) ?? []).reduce(
      (rest, name) => (rest === name ? "" : withoutEnvironment(rest, name)),
      withoutOwnNames(text, app),
    );
  const names = { from: base.name, to: head.name };
  const [before, after] = await Promise.all([base.outcome(), head.outcome()]);
  if (before.status !== "rendered") return { ...names, ...statusOf(before.fault), resources: [] };
  if (after.status !== "rendered") return { ...names, ...statusOf(after.fault), resources: [] };

  const counterpart = (resource: Resource, side: "before" | "after"): string => {
    const name = idWithoutHash(resource).split("/").slice(3).join("/");
    return `${resource.group}/${resource.kind}/${bare(name, side === "before" ? base : head)}`;
  };
  const foldOf = (edit: FieldEdit): Fold | undefined => {
    const [was, is] = [edit.before?.value, edit.after?.value];
    if (typeof was !== "string" || typeof is !== "string") return undefined;
    const isOwnName = (was === base.environment && is === head.environment) || bare(was, base) === bare(is, head);
    return isOwnName ? { reason: "environment-name" } : undefined;
  };
  const [left, right] = await Promise.all([
    markRandomValues(base, before.resources),
    markRandomValues(head, after.resources),
  ]);
  const pairs = pairObjects(left, right, [({ id }) => id, counterpart]);
  const changes = await diffResources(pairs, { base, head, ignore: config.ignore ?? [], foldOf });
  // A comparison syncs nothing, so it has no effects such as restarts.
  const resources = changes.map(({ fullDiff: _fullDiff, ...change }) => ({ ...change, effects: [] }));
  const isDifferent = resources.some(
    ({ change, hunks, versions }) => change !== "changed" || hunks.length + versions.length > 0,
  );
  return { ...names, status: isDifferent ? "different" : "same", resources };
}

/** A text less the names of its Application's environment and cluster. */
function withoutOwnNames(text: string, app: App): string {
  return withoutEnvironment(withoutEnvironment(text, app.cluster.name), app.environment);
}
