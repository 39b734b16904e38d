import type { Comparison } from "../../model/comparison.ts";
import type { Plan } from "../../model/plan.ts";
import { checkLayout, type CheckResult } from "../document/check.ts";
import { comparisonLayout } from "../document/comparison.ts";
import type { Links } from "../document/notes.ts";
import { planLayout } from "../document/plan.ts";
import { sinceLastPush } from "../last-push.ts";
import { fitted } from "./budget.ts";

/** Just under what GitHub allows a comment and a check run's summary. */
export const COMMENT_BUDGET = 65_000;

export interface MarkdownOptions extends Links {
  /** The most bytes of UTF-8. A larger budget shows more. Default: `COMMENT_BUDGET`. */
  readonly budget?: number;
  /** The text of the comment that this one replaces, or "" for the first. If set, the comment says what the latest push changed. */
  readonly previousComment?: string | undefined;
}

/** The pull request's comment. Every string of the plan is treated as untrusted. */
export function renderMarkdown(plan: Plan, options: MarkdownOptions = {}): string {
  const { budget = COMMENT_BUDGET, previousComment } = options;
  if (previousComment === undefined) return fitted(planLayout(plan, options), budget);
  const { blocks, marker } = sinceLastPush(plan, previousComment);
  return `${fitted(planLayout(plan, options, blocks), budget - marker.length - 1)}\n${marker}`;
}

export function renderFindingsMarkdown(result: CheckResult): string {
  return fitted(checkLayout(result), COMMENT_BUDGET);
}

export function renderComparisonMarkdown(comparison: Comparison): string {
  return fitted(comparisonLayout(comparison), COMMENT_BUDGET);
}
