import type { ApplicationChange, ResourceChange } from "../model/application-change.ts";
import type { Finding } from "../model/finding.ts";
import type { Pair } from "../model/fleet.ts";
import { branchOf } from "../queries/change.ts";
import { groupBy } from "../support/memo.ts";
import type { Review } from "./review.ts";

// An Application that follows another branch, such as `release`, does not change on merge. Its preview shows what it will
// do once the change reaches that branch.

/** Adds the previews to the result of the merge. `pairs` are those that `later` reviewed, in the same order. */
export function withPromotion(now: Review, later: Review, pairs: readonly Pair[]): Review {
  const branches = new Map<string, string>();
  const previews = later.applications.flatMap((promoted, index): ApplicationChange[] => {
    const branch = pairs[index] && branchOf(pairs[index]);
    if (!branch) return [];
    const { instance, namespace, name, environment, cluster, resources, causes, sync } = promoted;
    branches.set(`${instance}/${name}`, branch);
    if (resources.length === 0) return [];
    const identity = { instance, namespace, name, environment, cluster };
    return [{ ...identity, status: "unchanged", resources: [], causes, promotion: { branch, resources, sync } }];
  });
  const findings = later.findings
    .map((finding) => ({ ...finding, promotion: branches.get(`${finding.instance}/${finding.application}`) }))
    .filter((finding) => finding.new && finding.promotion !== undefined);
  return {
    applications: joinPreviews([...now.applications, ...previews]),
    findings: withoutRepeatedPreviews([...now.findings, ...findings]),
    unvalidated: now.unvalidated,
  };
}

/** Gives each Application its promotion's preview, unless the merge brings all of that. The two may come from different shards. */
export function joinPreviews(parts: readonly ApplicationChange[]): ApplicationChange[] {
  const keyOf = ({ group, kind, namespace, name, diff }: ResourceChange): string =>
    [group, kind, namespace, name, diff].join("\n");
  const join = (a: ApplicationChange, b: ApplicationChange): ApplicationChange => {
    const [{ promotion, causes }, merged] = a.promotion ? [a, b] : [b, a];
    const onMerge = new Set(merged.resources.map(keyOf));
    if (!promotion || promotion.resources.every((resource) => onMerge.has(keyOf(resource)))) return merged;
    return { ...merged, causes: merged.causes ?? causes, promotion };
  };
  const byId = groupBy(parts, ({ instance, namespace, name }) => `${instance}/${namespace}/${name}`);
  return [...byId.values()].map((own) => own.reduce(join));
}

/** Drops a preview's findings that the merge has too. */
export function withoutRepeatedPreviews(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ rule, instance, application, message }: Finding): string =>
    [rule, instance, application, message].join("\n");
  const onMerge = new Set(findings.filter(({ promotion }) => promotion === undefined).map(keyOf));
  return findings.filter((finding) => finding.promotion === undefined || !onMerge.has(keyOf(finding)));
}
