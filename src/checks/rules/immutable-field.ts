import { renderedPair } from "../../queries/change.ts";
import { updateProblems } from "../../sync/problems/index.ts";
import type { Rule } from "../rule.ts";
import { observeProblems } from "../sync-problems.ts";

/** Changes that the API server refuses to an object that exists. The base stands in for the live object. */
export const rule: Rule = {
  async compare(pair, context) {
    const sides = await renderedPair(pair);
    return sides ? observeProblems("immutable-field", await updateProblems(sides, context)) : [];
  },
};
