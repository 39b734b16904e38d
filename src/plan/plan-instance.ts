import type { InstancePair } from "../fleet/instance-pair.ts";
import type { Assumption } from "../model/assumption.ts";
import { maskSecrets } from "../secrets/index.ts";
import { type FilesRead, filesReadBy } from "./account.ts";
import { assumptionsOf } from "./assumptions.ts";
import { withPromotion } from "./promotion.ts";
import { review, type Review } from "./review.ts";
import type { Scope } from "./scope.ts";

/** One instance's part of the plan. It is plain data, so it can be cached. */
export interface InstancePlan extends Review {
  /** False if the instance reads no changed file. Its part is then the same for every such change from this base. */
  readonly isTouched: boolean;
  readonly environments: readonly string[];
  readonly assumptions: readonly Assumption[];
  readonly files: FilesRead;
  /** Set in a cached part: digests of the instance's secret values, which tell whether masking has to load it. */
  readonly secretDigests?: readonly string[];
}

/** Loads both sides of an instance, diffs and checks its Applications, and adds what a promotion will bring. */
export async function planInstance(instance: InstancePair, scope: Scope): Promise<InstancePlan> {
  const { merge, promotion } = await scope.workOn(instance);
  const [onMerge, onPromotion] = await Promise.all([review(merge, scope), promotion && review(promotion, scope)]);
  const reviewed = promotion && onPromotion ? withPromotion(onMerge, onPromotion, promotion.pairs) : onMerge;

  const { base, head } = merge.change;
  const isTouched = base !== head;
  return {
    // An error may quote a credential from this instance's files, which a run that takes the part from the cache never reads.
    ...(isTouched ? reviewed : await maskSecrets(reviewed, { instances: [base] })),
    isTouched,
    environments: scope.environmentsOf(merge.change),
    assumptions: await assumptionsOf(merge),
    files: await filesReadBy(merge, promotion),
  };
}
