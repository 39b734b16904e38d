import type { ApplicationChange } from "../model/application-change.ts";
import type { Finding } from "../model/finding.ts";
import type { Change, Pair } from "../model/fleet.ts";
import { changeBetween } from "./change.ts";
import type { Evaluation } from "./evaluation.ts";
import type { Review } from "./review.ts";

/** The change as it will be once the other branches that Applications follow have it too. Undefined when none is followed. */
export async function previewPromotion(evaluation: Evaluation): Promise<Change | undefined> {
  const { base, head, ends, survey } = evaluation;
  const followers = [...base.instances, ...head.instances].flatMap(({ applications, sets }) => [
    ...applications,
    ...sets,
  ]);
  if (!followers.some(({ branch }) => branch)) return undefined;
  // A branch that is at the head already waits for nothing.
  const promoted = await survey.walk(({ commit }) => ends.head.workingTree || commit !== ends.head.commit);
  return changeBetween(promoted.base, promoted.head, evaluation);
}

export function branchOf({ base, head }: Pair): string | undefined {
  return head?.branch ?? base?.branch;
}

/** Adds to the review of the merge what only the promotion will bring. `pairs` are those that `later` reviewed. */
export function withPromotion(now: Review, later: Review, pairs: readonly Pair[]): Review {
  const idOf = ({ instance, namespace, name }: ApplicationChange): string => `${instance}/${namespace}/${name}`;
  const applications = new Map(now.applications.map((app) => [idOf(app), app]));
  const branches = new Map<string, string | undefined>();
  for (const [index, promoted] of later.applications.entries()) {
    const branch = pairs[index] && branchOf(pairs[index]);
    branches.set(`${promoted.instance}/${promoted.name}`, branch);
    const { instance, namespace, name, environment, cluster, resources, causes } = promoted;
    const merged = applications.get(idOf(promoted)) ?? {
      instance,
      namespace,
      name,
      environment,
      cluster,
      status: "unchanged",
      resources: [],
    };
    const onMerge = new Set(merged.resources.map(({ diff }) => diff));
    if (!branch || resources.every(({ diff }) => onMerge.has(diff))) continue;
    applications.set(idOf(promoted), { ...merged, causes: merged.causes ?? causes, promotion: { branch, resources } });
  }
  const keyOf = ({ rule, instance, application, message }: Finding): string =>
    [rule, instance, application, message].join("\n");
  const known = new Set(now.findings.map(keyOf));
  const findings = later.findings
    .filter((finding) => finding.new && !known.has(keyOf(finding)))
    .map((finding) => ({ ...finding, promotion: branches.get(`${finding.instance}/${finding.application}`) }))
    .filter(({ promotion }) => promotion !== undefined);
  return {
    applications: [...applications.values()],
    findings: [...now.findings, ...findings],
    unvalidated: now.unvalidated,
  };
}
