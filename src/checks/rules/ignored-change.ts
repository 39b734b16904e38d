import { ignoredEdits } from "../ignored/differences.ts";
import { droppedInlineValues, newlySkippedValueFiles } from "../ignored/helm-values.ts";
import { withoutEffect } from "../ignored/no-effect.ts";
import { unwrittenUpdates } from "../ignored/set-updates.ts";
import type { Rule } from "../rule.ts";
import { pairOf, renderedPair } from "../sides.ts";

export const rule: Rule = {
  inspect: droppedInlineValues,

  async compare(pair, { change }) {
    const sides = await renderedPair(pair);
    if (!sides) return [];
    return [
      ...newlySkippedValueFiles(sides.base, sides.head),
      ...(await ignoredEdits(sides)),
      ...(await withoutEffect(sides, change)),
    ];
  },

  /** An Application whose every edit is ignored is not affected, so `compare` would never see it. */
  compareInstance: (_base, head, { change }) =>
    head.applications.flatMap((app) => {
      const base = pairOf(app, change)?.base;
      return base ? unwrittenUpdates(base, app) : [];
    }),
};
