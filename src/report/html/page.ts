// What the page's script is handed. Every string is plain text.

export interface Page {
  readonly verdict: "passed" | "blocked" | "incomplete";
  readonly headline: string;
  /** Which commits were compared. */
  readonly subject: string;
  readonly environments: readonly string[];
  readonly applications: readonly PageApplication[];
  readonly changes: readonly PageChange[];
  /** Each distinct unified diff, once. */
  readonly diffs: readonly string[];
  readonly findings: readonly PageFinding[];
  readonly notes: readonly string[];
  /** Changed files that no Application reads. */
  readonly unreadFiles: readonly string[];
}

export interface PageApplication {
  /** `instance/namespace/name`, as deep links spell it. */
  readonly id: string;
  readonly name: string;
  /** Its name without its environment's: the matrix's row. */
  readonly row: string;
  readonly environment: string;
  readonly status: "added" | "removed" | "kept" | "changed" | "unchanged" | "failed" | "skipped";
  /** Why it has no result, or what follows from its change. */
  readonly remarks: readonly string[];
}

/** One object of one Application, or the Application itself. */
export interface PageChange {
  /** An index into `applications`. */
  readonly application: number;
  /** Unique in its Application. */
  readonly id: string;
  readonly kind: string;
  readonly name: string;
  /** `kept`: it leaves git, and stays in the cluster. */
  readonly change: "added" | "removed" | "kept" | "changed";
  /** An index into `diffs`. */
  readonly diff: number;
  readonly remarks: readonly string[];
}

export interface PageFinding {
  readonly rule: string;
  readonly ruleUrl: string;
  readonly severity: "error" | "warning" | "notice";
  /** More than one where each Application has its own name for the object. */
  readonly messages: readonly string[];
  /** Each is `file:line`. */
  readonly places: readonly string[];
  /** Such as "blocks", or how it was accepted. */
  readonly status: string;
  /** Already in the base, or accepted. */
  readonly settled: boolean;
  /** Indices into `applications`. */
  readonly applications: readonly number[];
  /** The names of owners that are not among them, such as an ApplicationSet. */
  readonly otherOwners: readonly string[];
  readonly allowLines: readonly string[];
}
