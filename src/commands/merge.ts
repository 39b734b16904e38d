import { verdictOf } from "../checks/gate.ts";
import { compareFindings } from "../checks/order.ts";
import type { Plan } from "../model/plan.ts";
import { joinFiles } from "../plan/account.ts";
import { distinctAssumptions } from "../plan/assumptions.ts";
import { joinFullDiffs } from "../plan/full-diffs.ts";
import { inOrder, toolsOf } from "../plan/order.ts";
import { joinPreviews, withoutRepeatedPreviews } from "../plan/promotion.ts";
import { hasDiff } from "../queries/plan.ts";
import { maskStoredResult } from "../secrets/index.ts";
import { UsageError } from "../support/errors.ts";
import { groupBy } from "../support/memo.ts";

/** Joins the plans of `diff --shard` into the one that a single run gives. Every shard must be there, once. */
export function mergePlans(plans: readonly Plan[]): Plan {
  const [first] = plans;
  if (!first) throw new UsageError("There is no plan to merge. Pass the JSON file of each shard.");
  if (plans.length === 1 && !first.shard) return maskStoredResult(first);
  assertComplete(plans, first);

  const applications = inOrder(joinPreviews(plans.flatMap((plan) => plan.applications)));
  const findings = withoutRepeatedPreviews(plans.flatMap((plan) => plan.findings))
    .sort(compareFindings)
    .filter((finding, index, all) => index === 0 || compareFindings(all[index - 1] ?? finding, finding) !== 0);
  const files = first.files && joinFiles(plans.flatMap((plan) => plan.files ?? []));
  return maskStoredResult({
    ...first,
    files,
    assumptions: first.assumptions && distinctAssumptions(plans.flatMap((plan) => plan.assumptions ?? [])),
    unreadFiles: first.unreadFiles.filter((path) => plans.every(({ unreadFiles }) => unreadFiles.includes(path))),
    verdict: verdictOf(findings, { failOn: first.failOn, hasDiff: hasDiff({ applications }) }),
    applications,
    findings,
    fullDiffs: joinFullDiffs(plans),
    unvalidated: plans.reduce((sum, { unvalidated }) => sum + unvalidated, 0),
    tools: toolsOf(plans.flatMap(({ tools }) => tools)),
    shard: undefined,
  });
}

function assertComplete(plans: readonly Plan[], first: Plan): void {
  const runOf = ({ shard, base, head }: Plan): string => [shard?.run, shard?.count, base, head].join();
  if (plans.some((plan) => !plan.shard || runOf(plan) !== runOf(first))) {
    throw new UsageError(
      "The plans are not shards of one run: their commits, config, flags or shard counts differ. Run all the shards again.",
    );
  }
  const count = first.shard?.count ?? 0;
  const held = groupBy(plans, ({ shard }) => shard?.index);
  for (let index = 1; index <= count; index++) {
    const copies = held.get(index)?.length ?? 0;
    if (copies !== 1)
      throw new UsageError(
        `Shard ${index}/${count} is ${copies === 0 ? "missing" : "given twice"}. Pass each shard's plan once.`,
      );
  }
}
