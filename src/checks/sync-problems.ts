import { formatPath } from "../kubernetes/server/problem.ts";
import type { RuleName } from "../model/rules.ts";
import type { SyncProblem } from "../sync/problems/index.ts";
import type { Observation } from "./rule.ts";
import { sentences } from "./sentences.ts";

/** Reports what the model of a sync found under one rule. Only a certain failure blocks. */
export function observeProblems(rule: RuleName, problems: readonly SyncProblem[]): Observation[] {
  return problems.map(({ outcome, certain, app, resource, path, key, cause, remedy }) => ({
    rule,
    severity: outcome === "fails" && certain ? "error" : "warning",
    message: sentences(cause, remedy),
    identity: `${resource?.id ?? app.id} ${key ?? formatPath(path)}`,
    owner: app,
    subject: resource ? { app, resource, path } : { definition: app.definition, path },
  }));
}
