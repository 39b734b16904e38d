import { runChecks } from "../checks/run.ts";
import type { Config } from "../config/schema.ts";
import { diffApplications } from "../diff/applications.ts";
import type { ApplicationChange } from "../model/application-change.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Pair } from "../model/fleet.ts";
import type { RunOptions } from "../model/options.ts";
import { appsOf } from "../queries/change.ts";
import { hidesPrivate } from "../sides/run.ts";
import { causesOf } from "../trace/index.ts";
import type { Scope, Work } from "./scope.ts";

/** The diffs and findings of some Applications. */
export interface Review {
  /** One for each pair, in their order. */
  readonly applications: ApplicationChange[];
  readonly findings: Finding[];
  readonly unvalidated: number;
}

/** Diffs and checks the Applications of one instance that this run reports on. */
export async function review(work: Work, scope: Scope): Promise<Review> {
  const { sides, options } = scope;
  const { change, pairs, all, instanceWide, affectedInFleet } = work;
  const [config, { host }] = [sides.configs.base, sides.run];
  const hidePrivate = hidesPrivate(sides.run, config);
  const done = host.observer.task("review", "diffs and checks");
  const apps = new Set<App>(appsOf(pairs));
  const otherInstances = scope.instancesBeside(change.head.name);
  const [applications, checked] = await Promise.all([
    diffApplications(pairs, {
      change,
      config,
      otherInstances,
      all,
      hidePrivate,
      causesOf: (pair) => causesOf(pair, change),
    }),
    runChecks({
      instance: change.head,
      change,
      affectedInFleet,
      crdCatalog: sides.run.remote.crdCatalog,
      selected: (app) => apps.has(app),
      instanceWide,
      config,
      host,
    }),
  ]);
  done();
  const findings = tellsEnvironmentsApart(options, config)
    ? inBothEnvironments(checked.findings, pairs)
    : checked.findings;
  return { applications, ...checked, findings: hidePrivate ? withheld(findings, appsOf(change.pairs)) : findings };
}

/** Whether `--env`, or a rule or label that is scoped to environments, treats one differently from another. */
function tellsEnvironmentsApart(options: RunOptions, { rules = {}, labels = [] }: Config): boolean {
  const scopes = Object.values(rules).flatMap((level) => (Array.isArray(level) ? level : []));
  return [options, ...scopes, ...labels].some(({ environments }) => environments?.length);
}

/** Lists a finding under both environments of an Application that moves, so that the move escapes neither's rules. */
function inBothEnvironments(findings: readonly Finding[], pairs: readonly Pair[]): Finding[] {
  const moved = new Map(
    pairs.flatMap(({ base, head }) =>
      base && head && base.environment !== head.environment
        ? [[`${head.instance.name}/${head.name}`, [base.environment, head.environment]] as const]
        : [],
    ),
  );
  return findings.flatMap((finding) => {
    const both =
      finding.environment === undefined ? undefined : moved.get(`${finding.instance}/${finding.application}`);
    return both?.map((environment) => ({ ...finding, environment })) ?? finding;
  });
}

/** Removes the messages about Applications with a private source, since a message quotes their objects. */
function withheld(findings: readonly Finding[], apps: readonly App[]): Finding[] {
  const hidden = new Set(
    apps.filter(({ preparation }) => preparation.credentialed).map(({ instance, name }) => `${instance.name}/${name}`),
  );
  const message =
    "The details are withheld, since a source is private and this report is public. Run `wetdiff diff` to see them.";
  return findings.map((finding) =>
    hidden.has(`${finding.instance}/${finding.application}`) ? { ...finding, url: undefined, message } : finding,
  );
}
