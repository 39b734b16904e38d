export const RULE_NAMES = [
  "application-deleted",
  "destructive-prune",
  "duplicate-application",
  "render-failed",
  "applicationset-failed",
  "not-evaluated",
  "immutable-field",
  "shared-resource",
  "duplicate-resource",
  "invalid-object",
  "api-not-served",
  "project-missing",
  "project-source",
  "project-destination",
  "project-resource",
  "object-too-large",
  "broken-reference",
  "unresolved-placeholder",
  "nondeterministic",
  "tracking-label",
  "replicas-with-autoscaler",
  "ignored-change",
  "unused-value",
  "unlisted-file",
  "duplicate-key",
  "embedded-syntax",
  "hook-order",
  "missing-namespace",
  "never-in-sync",
  "generate-paths",
  "suspect-value",
  "exposure-widens",
  "privilege-widens",
  "validator",
  "config",
] as const;
export type RuleName = (typeof RULE_NAMES)[number];

export const SEVERITIES = ["error", "warning", "notice"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const FAIL_ON = ["error", "warning", "diff", "never"] as const;
export type FailOn = (typeof FAIL_ON)[number];

/** An accepted finding: `--allow RULE:GLOB`, or a `wetdiff-allow: RULE GLOB` line. */
export interface Allowance {
  readonly rule: RuleName;
  /** Matches the bare name, or `instance/name`. */
  readonly glob: string;
}
