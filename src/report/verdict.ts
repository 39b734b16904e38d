import type { ApplicationChange } from "../model/application-change.ts";
import type { Finding } from "../model/finding.ts";
import type { Plan } from "../model/plan.ts";
import { changesOnMerge, environmentsOf, survives, uncheckedFiles } from "../queries/plan.ts";
import { groupBy } from "../support/memo.ts";
import { counted } from "../support/wording.ts";
import { type Block, type Line, plainText } from "./document/blocks.ts";
import { FEW, joinLines, nameList } from "./document/phrases.ts";
import { distinctFaults } from "./findings.ts";
import { countObjects } from "./groups/counts.ts";

const WORDS = { passed: "Passed", blocked: "Blocked", incomplete: "Incomplete" };
const NOT_FULLY_CHECKED = ", not fully checked";
const TONES = { passed: "good", blocked: "bad", incomplete: "doubtful" } as const;

/** The verdict in one sentence of plain text, which may hold users' names. */
export function verdictSentence(plan: Plan): string {
  return `${WORDS[plan.verdict]}${isNotFullyChecked(plan) ? NOT_FULLY_CHECKED : ""}: ${plainText(summaryOf(plan))}`;
}

export function verdictTitle(result: Pick<Plan, "verdict" | "files">): Block {
  const [tone, suffix] = isNotFullyChecked(result)
    ? (["doubtful", NOT_FULLY_CHECKED] as const)
    : [TONES[result.verdict], ""];
  return { type: "title", line: [{ mark: tone }, " ", { strong: `wetdiff: ${result.verdict}${suffix}`, tone }] };
}

/** Nothing blocks, but not all that the change may deploy was seen. */
function isNotFullyChecked(result: Pick<Plan, "verdict" | "files">): boolean {
  return result.verdict === "passed" && uncheckedFiles(result).length > 0;
}

function coverageClause(plan: Plan): Line {
  const [unchecked, all] = [uncheckedFiles(plan).length, plan.files?.length ?? 0];
  if (unchecked === 0) return [];
  const files = all === 1 ? "the changed file" : `${unchecked} of ${counted(all, "changed file")}`;
  return [`${files} could not be fully checked`];
}

export function summaryOf(plan: Plan): Line {
  const { applications, unreadFiles } = plan;
  const count = (status: ApplicationChange["status"], affected = true): number =>
    applications.filter((app) => app.status === status && (app.affected ?? false) === affected).length;
  const { blockers, others } = findingTally(plan.findings);
  const staying = applications.filter(survives).length;
  const clauses = [
    blockers,
    coverageClause(plan),
    clause(count("removed") + count("removed", false) - staying, "Application", "is removed", "are removed"),
    clause(staying, "Application", "leaves git but is not deleted", "leave git but are not deleted"),
    changeClause(plan),
    objectsClause(plan),
    ...promotionClauses(plan),
    clause(count("failed"), "Application", "does not render", "do not render"),
    clause(count("skipped"), "Application", "was not evaluated", "were not evaluated"),
    others,
    parentsClause(plan),
    clause(unreadFiles.length, "changed file", "is read by no Application", "are read by no Application"),
    plan.verdict === "blocked" && plan.failOn === "diff" ? ["this run blocks on any change"] : [],
  ];
  return [...joinLines(clauses, "; "), "."];
}

/** How many faults block, and how many new ones do not. */
export function findingTally(findings: readonly Finding[]): { blockers: Line; others: Line } {
  const merged = distinctFaults(findings).map(({ finding }) => finding);
  const open = merged.filter((f) => f.new && !f.blocking && f.allowed === undefined && f.rule !== "not-evaluated");
  const tally = ({ length }: readonly Finding[], noun: string): Line => (length > 0 ? [counted(length, noun)] : []);
  const errors = tally(
    open.filter(({ severity }) => severity === "error"),
    "non-blocking error",
  );
  const warnings = tally(
    open.filter(({ severity }) => severity === "warning"),
    "warning",
  );
  return {
    blockers: tally(
      merged.filter(({ blocking }) => blocking),
      "blocker",
    ),
    others: joinLines([errors, warnings], ", "),
  };
}

/** Counts the sets and roots that the change touches, and whose Applications are not all known. */
function parentsClause({ applications, findings }: Plan): Line {
  const skipped = applications.filter(({ status }) => status === "skipped");
  const known = new Set(skipped.map(({ instance, name }) => `${instance}/${name}`));
  const subjectOf = ({ instance, application, file }: Finding): string => `${instance}/${application ?? file}`;
  const gaps = findings.filter((finding) => finding.rule === "not-evaluated" && !known.has(subjectOf(finding)));
  const { size } = new Set(gaps.filter((finding) => finding.new).map(subjectOf));
  return size > 0 ? [`${size} ${size === 1 ? "set or root was" : "sets or roots were"} not fully evaluated`] : [];
}

function clause(count: number, noun: string, singular: string, plural: string): Line {
  return count > 0 ? [`${counted(count, noun)} ${count === 1 ? singular : plural}`] : [];
}

function changeClause(plan: Plan): Line {
  const { applications } = plan;
  const changing = applications.filter((app) => changesOnMerge(app) && app.status !== "removed");
  const onMerge = applications.some(isPromoted) ? " on merge" : "";
  if (changing.length === 0) {
    const same = applications.filter(({ status }) => status === "unchanged").length;
    if (same === 0 || applications.some(changesOnMerge) || uncheckedFiles(plan).length > 0) return [];
    const compared = applications.filter(({ status, affected }) => affected && status === "unchanged").length;
    const scope =
      same < applications.length ? `the ${counted(same, "Application")} evaluated` : counted(same, "Application");
    return [
      `nothing changes${onMerge} in ${scope}`,
      compared > 0 ? ` (${compared} with edited inputs, but the same objects)` : "",
    ];
  }
  const added = changing.filter((app) => app.status === "added" || app.specChange?.change === "added").length;
  const isRefactor =
    added === 0 &&
    Object.values(countObjects(applications)).every((count) => count === 0) &&
    uncheckedFiles(plan).length === 0 &&
    !applications.some(({ status, affected, reason }) => status === "removed" || (affected && reason !== undefined));
  if (isRefactor) {
    const edited = `no deployed object changes${onMerge}, only the Argo CD manifests of ${counted(changing.length, "Application")} in `;
    return [edited, ...environmentPhrase(changing, plan)];
  }
  const isOne = changing.length === 1;
  const [verb, note] =
    added === changing.length
      ? [isOne ? "is added" : "are added", ""]
      : [isOne ? "changes" : "change", added > 0 ? ` (${added} new)` : ""];
  const onlySpecs = changing.every(({ status }) => status === "unchanged")
    ? " (the spec only, no rendered object)"
    : "";
  return [
    `${counted(changing.length, "Application")}${note} ${verb} in `,
    ...environmentPhrase(changing, plan),
    onMerge,
    onlySpecs,
  ];
}

/** Counts as `terraform plan` does. */
function objectsClause({ applications }: Plan): Line {
  const { added, changed, deleted, relabelled, "left running": left } = countObjects(applications);
  if (added + changed + deleted + left === 0) return relabelled > 0 ? ["only version labels change"] : [];
  const [more, fewer] = [changed, deleted].map((count) => count.toLocaleString("en"));
  return [
    `${counted(added, "object")} added, ${more} changed, ${fewer} deleted`,
    left > 0 ? `, ${left} left running` : "",
  ];
}

function promotionClauses(plan: Plan): Line[] {
  const byBranch = groupBy(plan.applications.filter(isPromoted), (app) => app.promotion?.branch ?? "");
  const clauses = [...byBranch].map(([code, apps]): Line => {
    const subject = clause(apps.length, "Application", "changes in ", "change in ");
    return [...subject, ...environmentPhrase(apps, plan), " when promoted to ", { code }];
  });
  return clauses.length > FEW ? [[`more change when promoted to ${clauses.length} other branches`]] : clauses;
}

export function isPromoted(app: ApplicationChange): boolean {
  return (app.promotion?.resources.length ?? 0) > 0;
}

function environmentPhrase(apps: readonly ApplicationChange[], plan: Plan): Line {
  const environments = environmentsOf(apps, plan.environments);
  if (environments.length <= FEW) return nameList(environments);
  const share = environments.length < plan.environments.length ? `${environments.length} of` : "all";
  return [`${share} ${counted(Math.max(plan.environments.length, environments.length), "environment")}`];
}
