import type { Config } from "../config/schema.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Change, Instance, Pair, Resource } from "../model/fleet.ts";
import type { Host } from "../model/host.ts";
import { type RuleName, SEVERITIES } from "../model/rules.ts";
import type { Subject } from "../model/subject.ts";
import { mapInTurns } from "../support/in-turns.ts";
import { groupBy } from "../support/memo.ts";
import { locate } from "../trace/index.ts";
import { linkToOtherRepository } from "../trace/other-repository.ts";
import { acceptingParentsOf } from "./accepting-parents.ts";
import { allowLineFor } from "./allowances.ts";
import { adjustForAssumedClusters } from "./assumed-clusters.ts";
import { fixAt } from "./fixes.ts";
import { isInherited } from "./inherited.ts";
import { compareFindings } from "./order.ts";
import type { ChangeContext, Observation, Rule, RuleContext } from "./rule.ts";
import { RULES } from "./rules/index.ts";
import { unforeseenIn } from "./unforeseen.ts";

export interface CheckOptions {
  /** The head, or the one side that `check` has. */
  readonly instance: Instance;
  readonly affectedInFleet?: RuleContext["affectedInFleet"];
  readonly crdCatalog?: RuleContext["crdCatalog"];
  readonly change: Change | undefined;
  /** Picks the Applications to render and check. */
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

/**
 * Runs the rules on one instance: on the Applications that the change affects, or on all of them if there is no change.
 * `unvalidated` counts the objects that no schema covers.
 */
export async function runChecks(options: CheckOptions): Promise<{ findings: Finding[]; unvalidated: number }> {
  const { instance, change, affectedInFleet, config, host } = options;
  const unvalidated = new Set<Resource>();
  const context: RuleContext = {
    instance,
    change,
    affectedInFleet,
    crdCatalog: options.crdCatalog,
    config,
    host,
    unvalidated: (resource) => unvalidated.add(resource),
  };

  const observed = await runRules(options, context);
  const adjusted = await Promise.all(observed.map((each) => adjustForAssumedClusters(each, context)));
  const observations = [...adjusted.flat(), ...unforeseenIn(change ? [instance, change.base] : [instance])];
  const findings = await mapInTurns(mostSevereOfEach(observations), (each) => toFinding(each, context));
  return { findings: sortedWithoutDuplicates(findings), unvalidated: unvalidated.size };
}

async function runRules({ only, selected, instanceWide }: CheckOptions, context: RuleContext): Promise<Observation[]> {
  const { instance, change } = context;
  const rules = Object.entries(RULES)
    .filter(([name]) => only?.some((wanted) => wanted === name) ?? true)
    .map(([, rule]) => rule);
  const byAllRules = async (check: (rule: Rule) => Promise<Observation[]>): Promise<Observation[]> =>
    (await Promise.all(rules.map(check))).flat();
  const ofPairs = (changeContext: ChangeContext): Promise<Observation[][]> =>
    mapInTurns(
      changeContext.change.pairs.filter(({ affected, base, head }) => affected && selected((head ?? base) as App)),
      async (pair) => {
        // Some rules first analyse the chart's templates, which would hold up the renders that all the others wait for.
        if (!pair.unknown) await Promise.all([pair.base?.outcome(), pair.head?.outcome()]);
        return byAllRules((rule) => checkPair(rule, pair, changeContext));
      },
    );
  const ofApplications = change
    ? ofPairs({ ...context, change })
    : mapInTurns(instance.applications.filter(selected), (app) =>
        byAllRules(async (rule) => (await rule.inspect?.(app, context)) ?? []),
      );
  const ofInstance = instanceWide ? byAllRules((rule) => checkInstance(rule, context)) : [];
  return (await Promise.all([ofApplications, ofInstance])).flat(2);
}

/** One rule on one Application: inspects its head, and compares that with its base. */
async function checkPair(rule: Rule, pair: Pair, context: ChangeContext): Promise<Observation[]> {
  const { base, head } = pair;
  const [inspected = [], compared = []] = await Promise.all([
    head && rule.inspect?.(head, context),
    rule.compare?.(pair, context),
  ]);
  const marked = await markNewOrOld(inspected, () => base && rule.inspect?.(base, atBase(context)));
  return [...marked, ...compared];
}

/** One rule on the instance as a whole, in the same two steps. */
async function checkInstance(rule: Rule, context: RuleContext): Promise<Observation[]> {
  const { instance: head, change } = context;
  const inspected = (await rule.inspectInstance?.(head, context)) ?? [];
  if (!change) return inspected;
  const changeContext = { ...context, change };
  const marked = await markNewOrOld(inspected, () => rule.inspectInstance?.(change.base, atBase(changeContext)));
  const compared = (await rule.compareInstance?.(change.base, head, changeContext)) ?? [];
  return [...marked, ...compared];
}

function atBase(context: ChangeContext): RuleContext {
  return { ...context, instance: context.change.base, unvalidated: () => {} };
}

/** A finding is old if the base has it too, at least as severely. The base is inspected only when that is in question. */
async function markNewOrOld(
  observations: Observation[],
  inspectBase: () => Observations | undefined,
): Promise<Observation[]> {
  if (observations.every((observation) => observation.new !== undefined)) return observations;
  const inBase = groupBy((await inspectBase()) ?? [], keyOf);
  return observations.map((observation) => {
    const isOld = inBase.get(keyOf(observation))?.some((earlier) => !isMoreSevere(observation, earlier));
    return { ...observation, new: observation.new ?? !isOld };
  });
}

/** Keeps one observation of each fault. */
function mostSevereOfEach(observations: readonly Observation[]): Observation[] {
  return [...groupBy(observations, keyOf).values()].map((group) =>
    group.reduce((kept, other) => (isMoreSevere(other, kept) ? other : kept)),
  );
}

/** Observations with equal keys are about the same fault. */
function keyOf({ rule, owner, identity }: Observation): string {
  return [rule, owner?.type, owner?.id, identity].join("\n");
}

function isMoreSevere(a: Observation, b: Observation): boolean {
  return SEVERITIES.indexOf(a.severity) < SEVERITIES.indexOf(b.severity);
}

/** Traces an observation to its file and line. The gate decides later whether it blocks. */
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
    ...acceptingParentsOf(observation, change),
    environment: owner?.type === "application" ? owner.environment : undefined,
    object: objectOf(subject),
    file,
    line,
    url: linkToOtherRepository(subject),
    fix: observation.fix && (await fixAt({ file, line }, instance.snapshot, observation.fix)),
  };
  return instance.isOneOfSeveral ? { ...finding, allowLine: allowLineFor(finding, { qualified: true }) } : finding;
}

function objectOf(subject: Subject): Finding["object"] {
  if (!("resource" in subject) || !subject.resource) return undefined;
  const { group, kind, namespace, name } = subject.resource;
  return { group, kind, namespace, name, field: "path" in subject ? [...subject.path] : [] };
}

function sortedWithoutDuplicates(findings: readonly Finding[]): Finding[] {
  const sorted = findings.toSorted(compareFindings);
  return sorted.filter((finding, index) => index === 0 || compareFindings(sorted[index - 1]!, finding) !== 0);
}
