import { renderedPair } from "../../queries/change.ts";
import { updateProblems } from "../../sync/problems/index.ts";
import { refusedByOperators } from "../api-server/webhook-updates.ts";
import { touchedIn } from "../hazards.ts";
import type { Rule } from "../rule.ts";
import { observeProblems } from "../sync-problems.ts";

/** Changes that the API server or an operator refuses to an object that exists. The base stands in for the live object. */
export const rule: Rule = {
  async compare(pair, context) {
    const [sides, app] = await Promise.all([renderedPair(pair), touchedIn(pair)]);
    if (!sides || !app) return [];
    const byOperators = sides.base.cluster.id === sides.head.cluster.id ? refusedByOperators(app) : [];
    return [...observeProblems("immutable-field", await updateProblems(sides, context)), ...byOperators];
  },
};
