import { runFileChecks } from "../checks/files/run.ts";
import { applyGate } from "../checks/gate.ts";
import { compareFindings } from "../checks/order.ts";
import type { Fleet } from "../discovery/find-instances.ts";
import { setupReportOf } from "../discovery/setup-report.ts";
import { inPromotionOrder } from "../fleet/environments.ts";
import type { Plan } from "../model/plan.ts";
import { hasDiff } from "../queries/plan.ts";
import { hashOf } from "../system/hash.ts";
import { accountFor } from "./account.ts";
import { distinctAssumptions } from "./assumptions.ts";
import { inOrder, toolsOf } from "./order.ts";
import type { InstancePlan } from "./plan-instance.ts";
import { type Scope, selectsFinding } from "./scope.ts";
import { costOf } from "./shards.ts";

/** Joins the instances' parts, gives each changed file its state, and decides the verdict. */
export async function assemblePlan(parts: readonly InstancePlan[], fleet: Fleet, scope: Scope): Promise<Plan> {
  const { sides } = fleet;
  const { run, base, head, configs } = sides;
  const { options, isFirstShard } = scope;
  const { shard, allow = [], labels = [], failOn = "error" } = options;
  const setup = await setupReportOf(fleet);
  const reported = parts.filter(({ isTouched }) => isTouched || isFirstShard);
  const applications = reported.flatMap((part) => part.applications);
  const { files, unreadFiles, findings } = await accountFor(sides, {
    files: parts.map((part) => part.files),
    findings: [...reported, ...(isFirstShard ? [setup] : [])].flatMap((part) => part.findings),
    passedOver: isFirstShard ? fleet.discovery.passedOver : [],
  });
  const readFiles = new Set(parts.flatMap((part) => part.files.readable));
  const change = { base: base.snapshot, head: head.snapshot, changedFiles: sides.changedFiles, readFiles };
  const ofFiles = isFirstShard ? await runFileChecks(change) : [];
  const selected = [...findings, ...ofFiles]
    .filter((finding) => selectsFinding(options, finding))
    .sort(compareFindings);
  const environments = parts.flatMap((part) => part.environments);
  return {
    schemaVersion: 1,
    ...applyGate(selected, { config: configs.base, allow, labels, failOn, hasDiff: hasDiff({ applications }) }),
    failOn,
    targetBranch: run.targetBranch,
    base: base.commit,
    head: head.commit,
    workingTree: head.workingTree,
    environments: inPromotionOrder(environments, configs.base.environments),
    applications: inOrder(applications),
    files,
    unreadFiles,
    assumptions: distinctAssumptions([setup, ...parts].flatMap((part) => part.assumptions)),
    ...(sides.changedFiles.includes(configs.path) && { changedConfig: configs.path }),
    unvalidated: parts.reduce((sum, part) => sum + part.unvalidated, 0),
    notes: setup.notes,
    tools: toolsOf(run.binaries.used()),
    ...(shard && { shard: { ...shard, run: await shardRunId(parts, fleet, scope) } }),
  };
}

/** Equal in shards that dealt out the same work under the same rules, which is how `merge` knows that they belong together. */
async function shardRunId(
  parts: readonly InstancePlan[],
  { sides, instances }: Fleet,
  { options }: Scope,
): Promise<string> {
  const touched = instances.filter((_, index) => parts[index]?.isTouched);
  const pairs = (await Promise.all(touched.map((instance) => instance.onMerge()))).flatMap((change) => change.pairs);
  const work = pairs.filter(({ affected }) => affected).map((pair) => [pair.id, costOf(pair)]);
  const trees = [sides.base, sides.head].map(({ snapshot }) => snapshot.entry("")?.id);
  const { failOn = "error", apps, environments, allow = [], labels = [] } = options;
  return hashOf([trees, work, failOn, sides.configs.base, apps, environments, allow, labels]).slice(0, 16);
}
