import type { ApplicationChange } from "../model/application-change.ts";
import type { Finding, Verdict } from "../model/finding.ts";
import { groupBy } from "../model/memo.ts";
import { changesOnMerge, environmentsOf } from "../model/plan-facts.ts";
import type { Plan } from "../model/plan.ts";
import { type Block, type Line, plainText } from "./document/blocks.ts";
import { counted, FEW, joined, named } from "./document/phrases.ts";
import { mergeFindings } from "./findings.ts";

const WORDS = { passed: "Passed", blocked: "Blocked", incomplete: "Incomplete" };
const TONES = { passed: "good", blocked: "bad", incomplete: "doubtful" } as const;

/** The verdict in one sentence of plain text, which may hold users' names. */
export function verdictSentence(plan: Plan): string {
  return `${WORDS[plan.verdict]}: ${plainText(summaryOf(plan))}`;
}

export function verdictTitle(verdict: Verdict): Block {
  const tone = TONES[verdict];
  return { type: "title", line: [{ mark: tone }, " ", { strong: `wetdiff: ${verdict}`, tone }] };
}

export function summaryOf(plan: Plan): Line {
  const { applications, unreadFiles } = plan;
  const count = (status: ApplicationChange["status"]): number =>
    applications.filter((app) => app.status === status).length;
  const unevaluatedSets = mergeFindings(
    plan.findings.filter((f) => f.rule === "not-evaluated" && !f.application),
  ).length;
  const clauses = [
    ...findingClauses(plan.findings),
    clause(count("removed"), "Application", "is removed", "are removed"),
    changeClause(plan),
    ...promotionClauses(plan),
    clause(count("failed"), "Application", "does not render", "do not render"),
    clause(count("skipped"), "Application", "was not evaluated", "were not evaluated"),
    clause(unevaluatedSets, "set or root", "was not evaluated in full", "were not evaluated in full"),
    clause(unreadFiles.length, "changed file", "is read by no Application", "are read by no Application"),
    plan.verdict === "blocked" && plan.failOn === "diff" ? ["this run blocks on any change"] : [],
  ];
  return [...joined(clauses, "; "), "."];
}

export function findingClauses(findings: readonly Finding[]): Line[] {
  const merged = mergeFindings(findings).map(({ finding }) => finding);
  const open = merged.filter((f) => f.new && !f.blocking && f.allowed === undefined && f.rule !== "not-evaluated");
  const tally = (severity: Finding["severity"]): Line => {
    const { length } = open.filter((finding) => finding.severity === severity);
    return length > 0 ? [counted(length, severity === "error" ? "non-blocking error" : severity)] : [];
  };
  const blockers = merged.filter(({ blocking }) => blocking).length;
  return [joined([blockers > 0 ? [counted(blockers, "blocker")] : [], tally("error"), tally("warning")], ", ")];
}

function clause(count: number, noun: string, singular: string, plural: string): Line {
  if (count === 0) return [];
  return [`${counted(count, noun).replace("set or roots", "sets or roots")} ${count === 1 ? singular : plural}`];
}

function changeClause(plan: Plan): Line {
  const { applications } = plan;
  const changing = applications.filter((app) => changesOnMerge(app) && app.status !== "removed");
  const onMerge = applications.some(isPromoted) ? " on merge" : "";
  if (changing.length === 0) {
    const same = applications.filter(({ status }) => status === "unchanged").length;
    if (same === 0 || applications.some(changesOnMerge)) return [];
    return [
      `nothing changes${onMerge} in ${same < applications.length ? "the " : ""}${counted(same, "Application")}`,
      same < applications.length ? " evaluated" : "",
    ];
  }
  const added = changing.filter((app) => app.status === "added" || app.specChange?.change === "added").length;
  const isOne = changing.length === 1;
  const [verb, note] =
    added === changing.length
      ? [isOne ? "is added" : "are added", ""]
      : [isOne ? "changes" : "change", added > 0 ? ` (${added} new)` : ""];
  const onlySpecs = changing.every(({ status }) => status === "unchanged") ? ", but none of the rendered objects" : "";
  return [
    `${counted(changing.length, "Application")}${note} ${verb} in `,
    ...environmentPhrase(changing, plan),
    onMerge,
    onlySpecs,
  ];
}

function promotionClauses(plan: Plan): Line[] {
  const byBranch = groupBy(plan.applications.filter(isPromoted), (app) => app.promotion?.branch ?? "");
  const clauses = [...byBranch].map(([code, apps]): Line => {
    const subject = `${counted(apps.length, "Application")} ${apps.length === 1 ? "changes" : "change"} in `;
    return [subject, ...environmentPhrase(apps, plan), " when promoted to ", { code }];
  });
  return clauses.length > FEW ? [[`more change when promoted to ${clauses.length} other branches`]] : clauses;
}

export function isPromoted(app: ApplicationChange): boolean {
  return (app.promotion?.resources.length ?? 0) > 0;
}

function environmentPhrase(apps: readonly ApplicationChange[], plan: Plan): Line {
  const environments = environmentsOf(apps, plan.environments);
  if (environments.length <= FEW) return named(environments);
  const share = environments.length < plan.environments.length ? `${environments.length} of` : "all";
  return [`${share} ${counted(Math.max(plan.environments.length, environments.length), "environment")}`];
}
