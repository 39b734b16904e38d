import { renderedPair } from "../../queries/change.ts";
import { leftoverProblems } from "../../sync/problems/index.ts";
import { ignoredEdits } from "../ignored/differences.ts";
import { droppedInlineValues, missingOwnValueFiles, newlySkippedValueFiles } from "../ignored/helm-values.ts";
import { withoutEffect } from "../ignored/no-effect.ts";
import { unwrittenUpdates } from "../ignored/set-updates.ts";
import type { Rule } from "../rule.ts";
import { observeProblems } from "../sync-problems.ts";

// Edits that will not reach the cluster.

export const rule: Rule = {
  inspect: droppedInlineValues,

  async compare(pair, context) {
    const { base, head } = pair;
    if (!head) return [];
    if (!base) return pair.unknown ? [] : missingOwnValueFiles(head);
    const sides = await renderedPair(pair);
    const inObjects = sides ? [...(await ignoredEdits(sides)), ...(await withoutEffect(sides, context))] : [];
    const leftovers = sides
      ? (await leftoverProblems(sides, context)).filter(({ outcome }) => outcome === "diverges")
      : [];
    return [
      ...unwrittenUpdates(base, head),
      ...newlySkippedValueFiles(base, head),
      ...inObjects,
      ...observeProblems("ignored-change", leftovers),
    ];
  },
};
