import type { Config } from "../config/schema.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Change, Fleet, Instance, Pair, Resource } from "../model/fleet.ts";
import type { Host } from "../model/host.ts";
import { groupBy } from "../support/memo.ts";
import { type RuleName, SEVERITIES } from "../model/rules.ts";
import { allowLineFor } from "./allowances.ts";
import { allowingForAssumedClusters } from "./assumed-clusters.ts";
import { isInherited } from "./inherited.ts";
import { locate } from "../trace/index.ts";
import { compareFindings } from "./order.ts";
import type { ChangeContext, Observation, Rule, RuleContext } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import { unforeseenIn } from "./unforeseen.ts";
import { instanceIn } from "../queries/change.ts";

export interface CheckOptions {
  /** The head, or the one side that `check` has. */
  readonly fleet: Fleet;
  readonly change: Change | undefined;
  /** Narrows the Applications that are rendered and checked. */
  readonly selected: (app: App) => boolean;
  /** Whether to run the rules that look at a whole instance, which only one shard should. */
  readonly instanceWide: boolean;
  /** The rules to run. Default: all. */
  readonly only?: readonly RuleName[];
  /** The trusted config: the base's. */
  readonly config: Config;
  readonly host: Host;
}

type Observations = Promise<Observation[]> | Observation[];

/** An observation that has no owner still belongs to an instance. */
type Found = Observation & { readonly instance?: Instance };

/** Runs every rule over the affected Applications, or over all of them when there is one side. */
export async function runChecks(options: CheckOptions): Promise<{ findings: Finding[]; unvalidated: number }> {
  const { fleet, change, selected, config, host } = options;
  const rules = Object.entries(RULES).flatMap(([name, rule]) =>
    options.only?.some((wanted) => wanted === name) === false ? [] : [rule],
  );
  const unvalidated = new Set<Resource>();
  const context: RuleContext = { fleet, change, config, host, unvalidated: (resource) => unvalidated.add(resource) };

  const perApplication = change
    ? change.pairs
        .filter(({ affected, base, head }) => affected && [head ?? base].some((app) => app && selected(app)))
        .map((pair) => observePair(pair, rules, { ...context, change }))
    : fleet.applications.filter(selected).map((app) => underEach(rules, (rule) => rule.inspect?.(app, context)));
  const perInstance = options.instanceWide
    ? fleet.instances.filter(({ isPartial }) => !isPartial).map((instance) => observeInstance(instance, rules, context))
    : [];
  const observed = (await Promise.all([...perApplication, ...perInstance])).flat();
  const weighed = await Promise.all(observed.map((each) => allowingForAssumedClusters(each, context)));
  const observations = [...weighed.flat(), ...unforeseenIn(change ? [fleet, change.base] : [fleet])];

  const distinct = [...groupBy(observations, keyOf).values()].map((group) => group.reduce(graver));
  const findings = await Promise.all(distinct.map((observation) => toFinding(observation, context)));
  findings.sort(compareFindings);
  return {
    findings: findings.filter((finding, index) => index === 0 || compareFindings(findings[index - 1]!, finding) !== 0),
    unvalidated: unvalidated.size,
  };
}

function observePair(pair: Pair, rules: readonly Rule[], context: ChangeContext): Promise<Observation[]> {
  const { base, head } = pair;
  return underEach(rules, async (rule) => {
    const [inspected, compared = []] = await Promise.all([
      head && rule.inspect?.(head, context),
      rule.compare?.(pair, context),
    ]);
    const dated = await withAges(inspected ?? [], () => base && rule.inspect?.(base, atBase(context)));
    return [...dated, ...compared];
  });
}

async function observeInstance(head: Instance, rules: readonly Rule[], context: RuleContext): Promise<Found[]> {
  const { change } = context;
  const base = change && instanceIn(change.base, head);
  const observations = await underEach(rules, async (rule) => {
    const inspected = (await rule.inspectInstance?.(head, context)) ?? [];
    if (!base) return inspected;
    const dated = await withAges(inspected, () => rule.inspectInstance?.(base, atBase({ ...context, change })));
    return [...dated, ...((await rule.compareInstance?.(base, head, { ...context, change })) ?? [])];
  });
  return observations.map((observation) => ({ ...observation, instance: head }));
}

async function underEach(
  rules: readonly Rule[],
  observe: (rule: Rule) => Observations | undefined,
): Promise<Observation[]> {
  return (await Promise.all(rules.map(async (rule) => (await observe(rule)) ?? []))).flat();
}

function atBase(context: ChangeContext): RuleContext {
  return { ...context, fleet: context.change.base, unvalidated: () => {} };
}

/** A fault is old when the base has it too, and at least as gravely. */
async function withAges(
  observations: Observation[],
  inspectBase: () => Observations | undefined,
): Promise<Observation[]> {
  if (observations.every((observation) => observation.new !== undefined)) return observations;
  const known = groupBy((await inspectBase()) ?? [], keyOf);
  return observations.map((observation) => {
    const isOld = known.get(keyOf(observation))?.some((earlier) => rankOf(earlier) <= rankOf(observation));
    return { ...observation, new: observation.new ?? !isOld };
  });
}

function keyOf({ rule, owner, identity, instance }: Found): string {
  return [rule, owner?.type, owner?.id ?? instance?.name, identity].join("\n");
}

function rankOf({ severity }: Observation): number {
  return SEVERITIES.indexOf(severity);
}

function graver(kept: Found, other: Found): Found {
  return rankOf(other) < rankOf(kept) ? other : kept;
}

async function toFinding(observation: Found, { fleet, change }: RuleContext): Promise<Finding> {
  const { rule, severity, message, owner, subject } = observation;
  const { file, line } = await locate(subject, { fleet, change });
  const finding: Finding = {
    rule,
    severity,
    message,
    new: observation.new !== false && !(change && (await isInherited(observation, change))),
    blocking: false,
    hidesChildren: observation.hidesChildren,
    instance: (owner?.instance ?? observation.instance)?.name,
    application: owner?.name,
    environment: owner?.type === "application" ? owner.environment : undefined,
    file,
    line,
  };
  return fleet.instances.length > 1 ? { ...finding, allowLine: allowLineFor(finding, { qualified: true }) } : finding;
}
