import { describeProblem, needsQuotes, type Problem } from "../../kubernetes/server/problem.ts";
import { describe } from "../../queries/describe.ts";
import { type FieldPath, type JsonObject, stringAt, valueAt } from "../../support/json.ts";
import { quoteValue } from "../fixes.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

export type ProblemReport = Pick<Observation, "rule" | "severity" | "message" | "identity" | "fix">;

type Named = Parameters<typeof describe>[0] & { readonly object: JsonObject };

/** The words and the identity of one problem, as `invalid-object` reports it. */
export function reportProblem(problem: Problem, target: Named): ProblemReport {
  const what = describeProblem(problem, target.object);
  return {
    rule: "invalid-object",
    severity: problem.refused ? "error" : "warning",
    message: sentences(
      problem.refused ? `The API server will refuse ${describe(target)}: ${what}` : `In ${describe(target)}, ${what}`,
    ),
    identity: `${describe(target)} ${stablePath(target.object, problem.path)}`,
    fix: needsQuotes(problem) ? quoteValue(target.object, problem.path) : undefined,
  };
}

/** For a problem that the server overlooks in a live object. It never overlooks a field that server-side apply does not know. */
export function reportToleratedProblem(problem: Problem, target: Named): ProblemReport {
  const report = reportProblem(problem, target);
  if (!problem.refused || problem.sort === "unknown-field") return report;
  const circumstance = problem.isWaivedOver ? "" : " under its changed CRD";
  const lead = `${describe(target)} can stay, but the API server would refuse to create it again${circumstance}`;
  return { ...report, severity: "warning", message: sentences(`${lead}: ${describeProblem(problem, target.object)}`) };
}

/** A path that outlasts insertions into lists, by naming the items that have names. */
export function stablePath(object: JsonObject, path: FieldPath): string {
  const steps = path.map((step, index) => {
    const item = valueAt(object, ...path.slice(0, index + 1));
    return typeof step === "number" ? (stringAt(item, "name") ?? stringAt(item, "metadata", "name") ?? step) : step;
  });
  return JSON.stringify(steps);
}
