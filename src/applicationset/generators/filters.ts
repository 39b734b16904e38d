import { FieldError } from "../../argocd/field-error.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import { messageOf } from "../../support/errors.ts";
import type { FieldPath } from "../../support/json.ts";

// Mirrors Argo CD v3.5.1: applicationset/services/pull_request/utils.go, applicationset/services/scm_provider/utils.go.

/** Tests one condition of a filter, such as `branchMatch`: true if it is unset or matches any of the texts. */
export type ConditionTest = (pattern: string | undefined, ...texts: string[]) => boolean;

/** Compiles the `...Match` conditions of a generator's filters, which are unanchored RE2 expressions. */
export async function compileFilters(filters: readonly object[], path: FieldPath): Promise<ConditionTest> {
  const compiled = new Map<string, (text: string) => boolean>();
  for (const [index, filter] of filters.entries()) {
    for (const [key, pattern] of Object.entries(filter)) {
      if (typeof pattern !== "string") continue;
      const { RE2JS } = await import("re2js");
      try {
        const expression = RE2JS.compile(pattern);
        compiled.set(pattern, (text) => expression.matcher(text).find());
      } catch (error) {
        const place = [...path, "filters", index, key];
        throw new FieldError(place, `${formatPath(place)}: ${messageOf(error)}`, { cause: error });
      }
    }
  }
  return (pattern, ...texts) => pattern === undefined || texts.some((text) => compiled.get(pattern)?.(text));
}
