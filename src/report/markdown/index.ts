import type { Comparison } from "../../model/comparison.ts";
import type { Plan } from "../../model/plan.ts";
import { checkLayout, type CheckResult } from "../document/check.ts";
import { comparisonLayout } from "../document/comparison.ts";
import type { Links } from "../document/notes.ts";
import { planLayout } from "../document/plan.ts";
import { fitted } from "./budget.ts";

/** Just under what GitHub allows a comment and a check run's summary. */
export const COMMENT_BUDGET = 65_000;

export interface MarkdownOptions extends Links {
  /** The most bytes of UTF-8. A larger budget shows more. Default: `COMMENT_BUDGET`. */
  readonly budget?: number;
}

/** The pull request's comment. Every string of the plan is treated as untrusted. */
export function renderMarkdown(plan: Plan, options: MarkdownOptions = {}): string {
  return fitted(planLayout(plan, options), options.budget ?? COMMENT_BUDGET);
}

export function renderFindingsMarkdown(result: CheckResult): string {
  return fitted(checkLayout(result), COMMENT_BUDGET);
}

export function renderComparisonMarkdown(comparison: Comparison): string {
  return fitted(comparisonLayout(comparison), COMMENT_BUDGET);
}
