import { comparableHead } from "../../queries/change.ts";
import { missingNamespaces } from "../../sync/problems/index.ts";
import type { Rule } from "../rule.ts";
import { observeProblems } from "../sync-problems.ts";

/** An object goes to a new namespace that nothing in git creates. It only warns: namespaces are often made elsewhere. */
export const rule: Rule = {
  async compare(pair, { change }) {
    const head = await comparableHead(pair);
    return head ? observeProblems("missing-namespace", await missingNamespaces(head, change)) : [];
  },
};
