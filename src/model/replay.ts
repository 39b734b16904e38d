import type { Finding, Verdict } from "./finding.ts";
import type { RuleName } from "./rules.ts";

/** The result of `replay`. */
export interface Replay {
  readonly schemaVersion: 1;
  /** The newest first. */
  readonly commits: readonly ReplayedCommit[];
  /** Each rule that had a new error or warning, the commonest first. */
  readonly rules: readonly RuleCount[];
}

export interface ReplayedCommit {
  readonly commit: string;
  readonly subject: string;
  readonly verdict: Verdict;
  /** Why it has no plan, if it has none. */
  readonly reason?: string;
  /** The changed files that something which was not evaluated may deploy. */
  readonly uncheckedFiles: readonly string[];
  /** Only the new ones. */
  readonly findings: readonly Finding[];
}

export interface RuleCount {
  readonly rule: RuleName;
  readonly commits: number;
  readonly errors: number;
  readonly warnings: number;
}
