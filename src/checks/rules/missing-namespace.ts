import { renderedPair } from "../../queries/change.ts";
import { missingNamespaces } from "../../sync/problems/index.ts";
import type { Rule } from "../rule.ts";
import { observeProblems } from "../sync-problems.ts";

/** An object goes to a new namespace that nothing in git creates. It only warns: namespaces are often made elsewhere. */
export const rule: Rule = {
  async compare(pair, { change }) {
    const { base, head, unknown } = pair;
    if (!head || unknown || (base && !(await renderedPair(pair)))) return [];
    return observeProblems("missing-namespace", await missingNamespaces(head, change));
  },
};
