import { driftProblems, missingOwnerProblems } from "../../sync/problems/index.ts";
import { submissionsOf } from "../api-server/applying.ts";
import { resourcesUnderChangedCrds } from "../api-server/crd-changes.ts";
import type { Rule } from "../rule.ts";
import { observeProblems } from "../sync-problems.ts";

/** The sync succeeds, and the Application stays OutOfSync. */
export const rule: Rule = {
  async inspect(app, context) {
    const submissions = await submissionsOf(app, context);
    const problems = await Promise.all(
      submissions.flatMap((submission) => [driftProblems(submission), missingOwnerProblems(submission, context)]),
    );
    return observeProblems("never-in-sync", problems.flat());
  },

  /** A CRD that gains a default, or loses a field, does that to the untouched objects of other Applications. */
  async compare(pair, context) {
    const found = (await resourcesUnderChangedCrds(pair, context)).map(async ({ before, after, cause }) => {
      const known = before ? (await driftProblems(before)).map(({ key }) => key) : [];
      const problems = (await driftProblems(after)).filter(({ key }) => !known.includes(key));
      const subject = { ...cause, path: ["spec", "versions"] };
      return observeProblems("never-in-sync", problems).map((observation) => ({ ...observation, subject }));
    });
    return (await Promise.all(found)).flat();
  },
};
