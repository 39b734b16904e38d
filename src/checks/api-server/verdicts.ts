import { describeProblem, type Problem } from "../../kubernetes/server/problem.ts";
import { type FieldPath, type JsonObject, stringAt, valueAt } from "../../model/json.ts";
import type { Observation } from "../rule.ts";
import { describe, sentences } from "../wording.ts";

type Named = Parameters<typeof describe>[0] & { readonly object: JsonObject };

/** The words and the identity of one problem, as `invalid-object` reports it. */
export function verdictOn(
  problem: Problem,
  target: Named,
): Pick<Observation, "rule" | "severity" | "message" | "identity"> {
  const what = describeProblem(problem, target.object);
  return {
    rule: "invalid-object",
    severity: problem.refused ? "error" : "warning",
    message: sentences(
      problem.refused ? `The API server will refuse ${describe(target)}: ${what}` : `In ${describe(target)}, ${what}`,
    ),
    identity: `${describe(target)} ${stablePath(target.object, problem.path)}`,
  };
}

/** A path that outlasts insertions into lists, by naming the items that have names. */
export function stablePath(object: JsonObject, path: FieldPath): string {
  const steps = path.map((step, index) => {
    const item = valueAt(object, ...path.slice(0, index + 1));
    return typeof step === "number" ? (stringAt(item, "name") ?? stringAt(item, "metadata", "name") ?? step) : step;
  });
  return JSON.stringify(steps);
}
