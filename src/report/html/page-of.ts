import type { ApplicationChange, ResourceChange } from "../../model/application-change.ts";
import type { Finding } from "../../model/finding.ts";
import type { Plan } from "../../model/plan.ts";
import { environmentsOf, survives } from "../../queries/plan.ts";
import { groupBy, memoize } from "../../support/memo.ts";
import { withoutEnvironment } from "../../support/own-name.ts";
import { plainText } from "../document/blocks.ts";
import { capitalised } from "../document/phrases.ts";
import { distinctFaults, ruleUrl } from "../findings.ts";
import { applicationRemarks, objectRemarks, planNotes } from "../remarks.ts";
import { summaryOf } from "../verdict.ts";
import type { Page, PageChange, PageFinding } from "./page.ts";

const CHANGE_ORDER = { removed: 0, kept: 1, changed: 2, added: 3 };

/** The plan in the words and the shape that the page shows. */
export function pageOf(plan: Plan): Page {
  const environments = environmentsOf(plan.applications, plan.environments);
  const byEnvironment = groupBy(plan.applications, ({ environment }) => environment);
  const applications = environments.flatMap((environment) => byEnvironment.get(environment) ?? []);
  const diffs = new Map<string, number>();
  const changes = applications.flatMap((app, application) =>
    changesOf(app).map((change) => ({ ...change, application, diff: memoize(diffs, change.diff, () => diffs.size) })),
  );
  const head = plan.workingTree ? "the working tree" : plan.head.slice(0, 7);
  return {
    verdict: plan.verdict,
    headline: plainText(capitalised(summaryOf(plan))),
    subject: `${head} against ${plan.base.slice(0, 7)}, into ${plan.targetBranch}`,
    environments,
    applications: applications.map((app) => ({
      id: `${app.instance}/${app.namespace}/${app.name}`,
      name: app.name,
      row: withoutEnvironment(app.name, app.environment),
      environment: app.environment,
      status: survives(app) ? "kept" : app.status,
      remarks: applicationRemarks(app),
    })),
    changes: changes.sort((a, b) => CHANGE_ORDER[a.change] - CHANGE_ORDER[b.change]),
    diffs: [...diffs.keys()],
    findings: findingsOf(plan.findings, applications),
    // The notes would name only the first of the unread files.
    notes: planNotes({ ...plan, unreadFiles: [] }),
    unreadFiles: plan.unreadFiles,
  };
}

type Change = Omit<PageChange, "application" | "diff"> & { readonly diff: string };

function changesOf(app: ApplicationChange): Change[] {
  const { specDiff, specChange, promotion } = app;
  const change = survives(app) ? "kept" : (specChange?.change ?? "changed");
  const own = { id: "spec", kind: "Application", name: app.name, change } as const;
  const promoted = (promotion?.resources ?? []).map(objectChange).map((change) => ({
    ...change,
    id: `promoted/${change.id}`,
    remarks: [`Only when promoted to ${promotion?.branch}`, ...change.remarks],
  }));
  return [
    ...(specDiff === undefined
      ? []
      : [{ ...own, diff: specDiff, remarks: specChange ? objectRemarks(specChange) : [] }]),
    ...app.resources.map(objectChange),
    ...promoted,
  ];
}

function objectChange(resource: ResourceChange): Change {
  const { group, kind, namespace, name, change, diff } = resource;
  const shownName = namespace ? `${namespace}/${name}` : name;
  return {
    id: `${group ? `${kind}.${group}` : kind}/${shownName}`,
    kind,
    name: shownName,
    change: survives(resource) ? "kept" : change,
    diff,
    remarks: objectRemarks(resource),
  };
}

function findingsOf(findings: readonly Finding[], applications: readonly ApplicationChange[]): PageFinding[] {
  const indices = new Map(applications.map(({ instance, name }, index) => [`${instance}/${name}`, index]));
  return distinctFaults(findings).map(({ finding, all, allowLines }) => {
    const owners = new Map(
      all.flatMap(({ instance, application }) =>
        application ? [[`${instance}/${application}`, application] as const] : [],
      ),
    );
    return {
      rule: finding.rule,
      ruleUrl: ruleUrl(finding.rule),
      severity: finding.severity,
      messages: [...new Set(all.map(({ message }) => message))],
      places: [...new Set(all.flatMap(({ file, line }) => (file ? `${file}:${line}` : [])))],
      status: statusOf(finding),
      settled: !finding.new || finding.allowed !== undefined,
      applications: [...owners.keys()].flatMap((key) => indices.get(key) ?? []),
      otherOwners: [...new Set([...owners].flatMap(([key, name]) => (indices.has(key) ? [] : name)))],
      allowLines,
    };
  });
}

function statusOf(finding: Finding): string {
  if (finding.allowed !== undefined) return `accepted: ${finding.allowed}`;
  if (finding.promotion !== undefined) return `when promoted to ${finding.promotion}`;
  if (!finding.new) return "there before this change";
  return finding.blocking ? "blocks the merge" : "";
}
