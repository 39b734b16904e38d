import { RefusedError } from "../../support/errors.ts";
import type { Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { withHiddenChildren } from "../unknown-children.ts";

// ApplicationSets that Argo CD cannot generate Applications from.

export const rule: Rule = {
  inspectInstance(instance, context) {
    const failures = instance.sets.flatMap((set): Observation[] => {
      const { fault } = set;
      if (!(fault instanceof RefusedError)) return [];
      return [
        {
          rule: "applicationset-failed",
          severity: "error",
          message: sentences(
            "Argo CD cannot expand this ApplicationSet, and creates, updates and deletes none of its Applications until it can",
            fault.message,
          ),
          // Whatever the error: a set that was stalled already is no worse off, and a repair may take two steps.
          identity: "expansion",
          owner: set,
          subject: { failed: set, fault },
        },
      ];
    });
    return withHiddenChildren(failures, context);
  },
};
