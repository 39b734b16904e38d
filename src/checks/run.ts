import type { Config } from "../config/schema.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Change, Instance, Pair, Resource } from "../model/fleet.ts";
import type { Host } from "../model/host.ts";
import { type RuleName, SEVERITIES } from "../model/rules.ts";
import { groupBy } from "../support/memo.ts";
import { locate } from "../trace/index.ts";
import { allowLineFor } from "./allowances.ts";
import { adjustForAssumedClusters } from "./assumed-clusters.ts";
import { isInherited } from "./inherited.ts";
import { compareFindings } from "./order.ts";
import type { ChangeContext, Observation, Rule, RuleContext } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import { unforeseenIn } from "./unforeseen.ts";

export interface CheckOptions {
  /** The head, or the one side that `check` has. */
  readonly instance: Instance;
  readonly affectedInFleet?: RuleContext["affectedInFleet"];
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

/** Runs every rule over the affected Applications, or over all of them when there is one side. */
export async function runChecks(options: CheckOptions): Promise<{ findings: Finding[]; unvalidated: number }> {
  const { instance, change, affectedInFleet, selected, config, host } = options;
  const rules = Object.entries(RULES).flatMap(([name, rule]) =>
    options.only?.some((wanted) => wanted === name) === false ? [] : [rule],
  );
  const unvalidated = new Set<Resource>();
  const context: RuleContext = {
    instance,
    change,
    affectedInFleet,
    config,
    host,
    unvalidated: (resource) => unvalidated.add(resource),
  };

  const perApplication = change
    ? change.pairs
        .filter(({ affected, base, head }) => affected && [head ?? base].some((app) => app && selected(app)))
        .map((pair) => observePair(pair, rules, { ...context, change }))
    : instance.applications.filter(selected).map((app) => underEach(rules, (rule) => rule.inspect?.(app, context)));
  const asWhole = options.instanceWide ? observeInstance(rules, context) : [];
  const observed = (await Promise.all([...perApplication, asWhole])).flat();
  const weighed = await Promise.all(observed.map((each) => adjustForAssumedClusters(each, context)));
  const observations = [...weighed.flat(), ...unforeseenIn(change ? [instance, change.base] : [instance])];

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

function observeInstance(rules: readonly Rule[], context: RuleContext): Promise<Observation[]> {
  const { instance: head, change } = context;
  return underEach(rules, async (rule) => {
    const inspected = (await rule.inspectInstance?.(head, context)) ?? [];
    if (!change) return inspected;
    const dated = await withAges(inspected, () => rule.inspectInstance?.(change.base, atBase({ ...context, change })));
    return [...dated, ...((await rule.compareInstance?.(change.base, head, { ...context, change })) ?? [])];
  });
}

async function underEach(
  rules: readonly Rule[],
  observe: (rule: Rule) => Observations | undefined,
): Promise<Observation[]> {
  return (await Promise.all(rules.map(async (rule) => (await observe(rule)) ?? []))).flat();
}

function atBase(context: ChangeContext): RuleContext {
  return { ...context, instance: context.change.base, unvalidated: () => {} };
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

function keyOf({ rule, owner, identity }: Observation): string {
  return [rule, owner?.type, owner?.id, identity].join("\n");
}

function rankOf({ severity }: Observation): number {
  return SEVERITIES.indexOf(severity);
}

function graver(kept: Observation, other: Observation): Observation {
  return rankOf(other) < rankOf(kept) ? other : kept;
}

async function toFinding(observation: Observation, { instance, change }: RuleContext): Promise<Finding> {
  const { rule, severity, message, owner, subject } = observation;
  const { file, line } = await locate(subject, { instance, change });
  const finding: Finding = {
    rule,
    severity,
    message,
    new: observation.new !== false && !(change && (await isInherited(observation, change))),
    blocking: false,
    hidesChildren: observation.hidesChildren,
    instance: instance.name,
    application: owner?.name,
    environment: owner?.type === "application" ? owner.environment : undefined,
    file,
    line,
  };
  return instance.isOneOfSeveral ? { ...finding, allowLine: allowLineFor(finding, { qualified: true }) } : finding;
}
