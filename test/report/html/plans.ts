import type { ApplicationChange, ResourceChange } from "../../../src/model/application-change.ts";
import type { Finding } from "../../../src/model/finding.ts";
import type { Plan } from "../../../src/model/plan.ts";

export const ENVIRONMENTS = ["development", "staging", "production"];

export function resource(
  kind: string,
  name: string,
  diff: string,
  change: ResourceChange["change"] = "changed",
): ResourceChange {
  const lines = diff.replace(/^@@.*\n|\n$/g, "").split("\n");
  const hunks = change === "removed" ? [] : [{ place: "", lines }];
  return { group: "", kind, namespace: "shop", name, change, diff, hunks, folds: [], effects: [], versions: [] };
}

export function app(stem: string, environment: string, resources: ResourceChange[] = []): ApplicationChange {
  const status = resources.length > 0 ? "changed" : "unchanged";
  return { instance: "main", namespace: "argocd", name: `${stem}-${environment}`, environment, status, resources };
}

export function finding(fields: Partial<Finding> = {}): Finding {
  const place = {
    instance: "main",
    application: "web-production",
    environment: "production",
    file: "web/deployment.yaml",
    line: 7,
  };
  return {
    rule: "immutable-field",
    severity: "error",
    message: "The selector cannot change.",
    new: true,
    blocking: true,
    ...place,
    ...fields,
  };
}

export function plan(applications: ApplicationChange[], findings: Finding[] = []): Plan {
  return {
    schemaVersion: 1,
    verdict: findings.some(({ blocking }) => blocking) ? "blocked" : "passed",
    failOn: "error",
    targetBranch: "main",
    base: "a".repeat(40),
    head: "b".repeat(40),
    workingTree: false,
    environments: ENVIRONMENTS,
    applications,
    findings,
    unreadFiles: [],
    unvalidated: 0,
    notes: [],
    tools: [],
  };
}
