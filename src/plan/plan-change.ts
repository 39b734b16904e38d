import { applyGate } from "../checks/gate.ts";
import { compareFindings } from "../checks/order.ts";
import { inPromotionOrder } from "../fleet/environments.ts";
import type { Change, Pair } from "../model/fleet.ts";
import type { Plan } from "../model/plan.ts";
import { hasDiff } from "../queries/plan.ts";
import { maskSecrets } from "../secrets/index.ts";
import { hashOf } from "../system/hash.ts";
import { accountFor } from "./account.ts";
import { acrossChange } from "./across-change.ts";
import { assumptionsOf } from "./assumptions.ts";
import { changeBetween } from "../fleet/change.ts";
import type { DiffOptions } from "../model/options.ts";
import { inOrder, toolsOf } from "./order.ts";
import { branchOf, previewPromotion, withPromotion } from "./promotion.ts";
import { review } from "./review.ts";
import { secretSourcesOfChange } from "./secret-sources.ts";
import { appsOf, pairsOfShard, selector } from "./selection.ts";
import { hidesPrivate } from "../sides/run.ts";

/** The main job: what a change does to each Application, and whether it may merge. */
export function planChange(options: DiffOptions): Promise<Plan> {
  return acrossChange(options, async (session, evaluation) => {
    const { shard, all = false, allow = [], labels = [], failOn = "error" } = options;
    const { base, head, configs } = evaluation.ends;
    const config = configs.base;
    const [change, preview] = await Promise.all([
      changeBetween(evaluation.base, evaluation.head, evaluation),
      previewPromotion(evaluation),
    ]);

    const selected = selector(options, appsOf([...change.pairs, ...(preview?.pairs ?? [])]));
    const chosen = (pairs: readonly Pair[]): Pair[] => pairs.filter((pair) => appsOf([pair]).some(selected.app));
    const isFirst = (shard?.index ?? 1) === 1;
    const scopes = [
      ...Object.values(config.rules ?? {})
        .filter((level) => Array.isArray(level))
        .flat(),
      ...(config.labels ?? []),
    ];
    const byEnvironment = [options, ...scopes].some(({ environments }) => environments?.length);
    const common = { config, byEnvironment, host: session.host, hidePrivate: hidesPrivate(session, config) };
    const pairs = pairsOfShard(chosen(change.pairs), shard);
    const promoted = pairsOfShard(
      chosen(preview?.pairs ?? []).filter((pair) => pair.affected && branchOf(pair)),
      shard,
    );
    const [now, later] = await Promise.all([
      review(change, pairs, { ...common, all, instanceWide: isFirst }),
      preview && review(preview, promoted, { ...common, all: false, instanceWide: false }),
    ]);
    const reviewed = later ? withPromotion(now, later, promoted) : now;
    const parts = [
      reviewed,
      ...(isFirst ? [{ applications: [], findings: evaluation.findings }, ...evaluation.summaries] : []),
    ];
    const applications = parts.flatMap((part) => part.applications);
    await evaluation.memoize();

    const { files, unreadFiles, findings } = await accountFor(
      [{ change, pairs }, ...(preview ? [{ change: preview, pairs: promoted }] : [])],
      {
        findings: parts.flatMap((part) => part.findings),
        passedOver: isFirst ? evaluation.survey.discovery.passedOver : [],
        configPath: configs.path,
      },
    );
    const found = findings.filter(selected.finding).sort(compareFindings);
    const plan: Plan = {
      schemaVersion: 1,
      ...applyGate(found, { config, allow, labels, failOn, hasDiff: hasDiff({ applications }) }),
      failOn,
      targetBranch: session.targetBranch,
      base: base.commit,
      head: head.commit,
      workingTree: head.workingTree,
      environments: inPromotionOrder(
        [
          ...chosen(change.pairs).flatMap((pair) => pair.head ?? pair.base ?? []),
          ...evaluation.summaries.flatMap((summary) => summary.applications),
        ].map(({ environment }) => environment),
        config.environments,
      ),
      applications: inOrder(applications),
      files,
      unreadFiles,
      assumptions: await assumptionsOf(change, pairs, evaluation),
      ...(change.changedFiles.includes(configs.path) && { changedConfig: configs.path }),
      unvalidated: reviewed.unvalidated,
      notes: [...evaluation.notes],
      tools: toolsOf(session.binaries.used()),
      ...(shard && {
        shard: { ...shard, run: runOf(change, [failOn, config, options.apps, options.environments, allow, labels]) },
      }),
    };
    const changes = [change, preview ?? []].flat();
    return maskSecrets(plan, secretSourcesOfChange(changes, [...pairs, ...promoted], evaluation.appsWithSecrets));
  });
}

/** Equal in shards that dealt out the same work under the same rules. */
function runOf({ base, head, pairs }: Change, rules: unknown): string {
  const dealt = pairs.filter(({ affected }) => affected).map(({ id, head: app }) => [id, app?.preparation.cost]);
  return hashOf([base.snapshot.entry("")?.id, head.snapshot.entry("")?.id, dealt, rules]).slice(0, 16);
}
