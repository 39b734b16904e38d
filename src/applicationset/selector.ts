import { FieldError } from "../argocd/field-error.ts";
import type { GoShape } from "../argocd/shape.ts";
import { labelValue, qualifiedName } from "../kubernetes/names.ts";
import { formatPath } from "../kubernetes/server/problem.ts";
import type { FieldPath } from "../support/json.ts";

// Mirrors Argo CD v3.5.1: applicationset/utils/selector.go.

export type Selector = {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key?: string; operator?: string; values?: string[] }[];
};

export const SELECTOR_SHAPE: GoShape = {
  fields: {
    matchLabels: { map: "string" },
    matchExpressions: { list: { fields: { key: "string", operator: "string", values: { list: "string" } } } },
  },
};

/** Refuses what Argo CD cannot compile. A post selector takes any values, a cluster selector only label values. */
export function assertSelector(selector: Selector, path: FieldPath, options: { anyValues: boolean }): void {
  const labels = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: "In",
    values: [value],
  }));
  for (const { key = "", operator = "", values = [] } of [...labels, ...(selector.matchExpressions ?? [])]) {
    const badValue = options.anyValues ? undefined : values.find((value) => labelValue(value));
    const problem =
      (qualifiedName(key) && `"${key}" is not a valid label key`) ||
      (badValue !== undefined && `"${badValue}" is not a valid label value`) ||
      operatorProblem(operator, values);
    if (problem) throw new FieldError(path, `${formatPath(path)} is not a valid label selector: ${problem}.`);
  }
}

function operatorProblem(operator: string, values: readonly string[]): string | undefined {
  if (operator === "In" || operator === "NotIn") return values.length > 0 ? undefined : `${operator} needs values`;
  if (operator === "Exists" || operator === "DoesNotExist")
    return values.length > 0 ? `${operator} takes no values` : undefined;
  return `"${operator}" is not one of In, NotIn, Exists and DoesNotExist`;
}
