import type { App } from "../../model/fleet.ts";
import {
  appliedResources,
  isCustom,
  isUntouched,
  ownDefinition,
  type Submission,
  submissionOf,
} from "../../sync/submissions.ts";
import type { RuleContext } from "../rule.ts";
import { hasOwnNodePortRange, hasUnusualNodePort } from "./node-ports.ts";

/**
 * The objects of an Application to check. Finding a CRD elsewhere can take renders, so a custom resource that the change
 * leaves alone is left out: it is rechecked from its CRD's side, if that changes.
 */
export async function submissionsOf(app: App, context: RuleContext): Promise<Submission[]> {
  const submissions = (await appliedResources(app)).map(async (resource) => {
    const needsSearch = isCustom(resource) && !(await ownDefinition(app, resource));
    if (needsSearch && (await isUntouched(app, resource, context))) return [];
    const submission = await submissionOf(app, resource);
    if (!hasUnusualNodePort(resource) || !(await hasOwnNodePortRange(app, context))) return [submission];
    return [{ ...submission, request: { ...submission.request, hasOwnNodePortRange: true } }];
  });
  return (await Promise.all(submissions)).flat();
}
