import { joinedAllowLines } from "../checks/allowances.ts";
import type { Finding } from "../model/finding.ts";
import { type RuleName, SEVERITIES } from "../model/rules.ts";
import { stageOf } from "../support/environment-names.ts";
import { groupBy } from "../support/memo.ts";
import { docsUrl } from "../support/project.ts";
import { endsOf, splitAtNames } from "./groups/own-names.ts";

/** Findings that report the same fault, usually in several Applications. */
export interface MergedFinding {
  /** The first of them. */
  readonly finding: Finding;
  readonly all: readonly Finding[];
  readonly applications: readonly string[];
  readonly allowLines: readonly string[];
}

/** Up to this many similar messages are shown one by one. More are merged. */
const FEW_ALIKE = 3;
const HOLDS_DATA = /\b(?:PersistentVolume(?:Claim)?|Namespace|StatefulSet|CustomResourceDefinition)\b/;

/** Joins the findings that differ only in their Application. The worst first. */
export function mergeFindings(findings: readonly Finding[]): MergedFinding[] {
  return ranked([...groupBy(findings, (f) => JSON.stringify([statusOf(f), f.message, f.file, f.line])).values()]);
}

/** Each fault once: merges findings whose messages are equal, or differ only in names. */
export function distinctFaults(findings: readonly Finding[]): MergedFinding[] {
  const byMessage = [...groupBy(findings, (f) => JSON.stringify([statusOf(f), f.message])).values()];
  const acrossClusters = joinAlike(byMessage, 1, (all) => [all[0]?.file, all[0]?.line, withoutOwnNames(all)]);
  const acrossFiles = joinAlike(acrossClusters, FEW_ALIKE, withoutOwnNames);
  const byLine = joinAlike(acrossFiles, FEW_ALIKE, ([f]) => f && [f.file, f.line, wordingOf(f.message)]);
  return ranked(joinAlike(byLine, 1, gapOf));
}

/** Joins more than `most` groups of one status and key, unless an Application is in two. No key leaves a group alone. */
function joinAlike(groups: readonly Finding[][], most: number, keyOf: (group: Finding[]) => unknown): Finding[][] {
  const alike = groupBy(groups, (group) => {
    const key = keyOf(group);
    return key === undefined ? group : JSON.stringify([statusOf(group[0] as Finding), key]);
  });
  return [...alike.values()].flatMap((own) => {
    const owners = own.flatMap((group) => [...new Set(group.map((f) => `${f.instance}/${f.application}`))]);
    return own.length > most && new Set(owners).size === owners.length ? [own.flat()] : own;
  });
}

/** The message, cut at the names that all these findings' Applications share: their own, their environment's or their instance's. */
function withoutOwnNames(group: readonly Finding[]): string[] {
  const names = group
    .map(({ application = "", environment = "", instance = "" }) => [
      application,
      environment,
      instance,
      ...endsOf(application),
    ])
    .reduce((shared, own) => shared.filter((name) => own.includes(name)))
    .filter((name) => /[a-z]./i.test(name));
  return splitAtNames(group[0]?.message ?? "", names).filter((_, index) => index % 2 === 0);
}

/** Why a set was not fully evaluated, as the first clause says. What follows it lists that set's own clusters and files. */
function gapOf([finding]: readonly Finding[]): string | undefined {
  const isAboutSet = finding?.rule === "not-evaluated" && !finding.blocking && finding.environment === undefined;
  return isAboutSet ? /^[^,\n]{40,},/.exec(finding.message)?.[0] : undefined;
}

export function ruleUrl(rule: RuleName): string {
  return docsUrl(`rules.md#${rule}`);
}

function statusOf(finding: Finding): unknown[] {
  const { rule, severity, blocking, allowed, promotion } = finding;
  return [rule, severity, finding.new, blocking, allowed !== undefined, promotion];
}

/** A message without its names. Any word with a digit or a sign in it is taken for a name. */
export function wordingOf(message: string): string[] {
  return message.split(/\s+/).filter((word) => /^[a-z]+[.,:;]?$/i.test(word));
}

/** What blocks, then what is new by severity, then what was accepted or was there before. */
function ranked(groups: readonly Finding[][]): MergedFinding[] {
  return groups
    .map((all) => ({
      finding: all[0] as Finding,
      all,
      applications: [...new Set(all.flatMap(({ application }) => application ?? []))],
      allowLines: joinedAllowLines(all),
    }))
    .sort((a, b) => rankOf(a.finding) - rankOf(b.finding) || harmOf(b) - harmOf(a));
}

/** Within one rank: what holds data first, and then what reaches the latest stage. */
function harmOf({ finding, all }: MergedFinding): number {
  const stage = all.reduce((latest, { environment = "" }) => Math.max(latest, stageOf(environment) ?? 0), 0);
  return (HOLDS_DATA.test(finding.message) ? 10 : 0) + stage;
}

function rankOf(finding: Finding): number {
  const isDeletion = finding.rule === "application-deleted" || finding.rule === "destructive-prune";
  const status = [finding.blocking, finding.new && finding.allowed === undefined, finding.new, true].indexOf(true);
  return status * 100 + SEVERITIES.indexOf(finding.severity) * 10 + (isDeletion ? 0 : 1);
}
