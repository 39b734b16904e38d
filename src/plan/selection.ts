import { namesApplication } from "../argocd/application-glob.ts";
import { matchesGlob } from "../argocd/glob.ts";
import { compareBytes } from "../git/snapshot.ts";
import { UsageError } from "../support/errors.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Pair } from "../model/fleet.ts";
import type { DiffOptions, RunOptions } from "../model/options.ts";

type Named = Pick<Finding, "instance" | "application" | "environment">;

/** What `--app` and `--env` leave. A filter that matches nothing is an error: its empty report would read as "no changes". */
export function selector(
  { apps = [], environments = [] }: RunOptions,
  all: readonly App[],
): { app: (app: App) => boolean; finding: (finding: Finding) => boolean } {
  const matches = (named: Named): boolean =>
    (apps.length === 0 || apps.some((glob) => namesApplication(glob, named))) &&
    (environments.length === 0 || environments.some((glob) => matchesGlob(glob, named.environment ?? "")));
  const app = ({ instance, name, environment }: App): boolean =>
    matches({ instance: instance.name, application: name, environment });
  if (apps.length + environments.length > 0 && !all.some(app)) {
    const filter = [...apps.map((glob) => `--app ${glob}`), ...environments.map((name) => `--env ${name}`)].join(" ");
    throw new UsageError(`No Application matches ${filter}. \`wetdiff apps\` lists them with their environments.`);
  }
  // What is about a set or a root may hide Applications that the filter would match.
  return { app, finding: (finding) => finding.environment === undefined || matches(finding) };
}

export function isFiltered({ apps, environments }: RunOptions): boolean {
  return Boolean(apps?.length || environments?.length);
}

/** One shard's part: the affected pairs are dealt out by cost, the dearest first. The first shard lists the rest. */
export function pairsOfShard(pairs: readonly Pair[], shard: DiffOptions["shard"]): readonly Pair[] {
  if (!shard) return pairs;
  const costOf = ({ base, head }: Pair): number => 1 + (base?.preparation.cost ?? 0) + (head?.preparation.cost ?? 0);
  const loads = Array.from({ length: Math.min(shard.count, pairs.length) }, () => 0);
  const own = new Set<Pair>();
  for (const pair of pairs
    .filter(({ affected }) => affected)
    .sort((a, b) => costOf(b) - costOf(a) || compareBytes(a.id, b.id))) {
    const lightest = loads.indexOf(Math.min(...loads));
    loads[lightest] = (loads[lightest] ?? 0) + costOf(pair);
    if (lightest === shard.index - 1) own.add(pair);
  }
  return pairs.filter((pair) => (pair.affected ? own.has(pair) : shard.index === 1));
}

export function appsOf(pairs: readonly Pair[]): App[] {
  return pairs.flatMap(({ base, head }) => [base ?? [], head ?? []].flat());
}
