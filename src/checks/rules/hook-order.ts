import { resourcesOf } from "../../queries/change.ts";
import { orderProblems } from "../../sync/problems/index.ts";
import type { Rule } from "../rule.ts";
import { observeProblems } from "../sync-problems.ts";

/** A step of the sync waits for something that only a later step brings. */
export const rule: Rule = {
  async compare({ base, head, unknown }) {
    if (!head || unknown || (base && !(await resourcesOf(base)))) return [];
    return observeProblems("hook-order", await orderProblems(base, head));
  },
};
