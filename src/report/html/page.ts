// What the page's script is handed. Every string is plain text.

import type { Block } from "../document/blocks.ts";

export interface Page {
  readonly verdict: "passed" | "blocked" | "incomplete";
  readonly headline: string;
  /** Which commits were compared. */
  readonly subject: string;
  /** The comment's own tables and lists of what changes where. */
  readonly overview: readonly Block[];
  readonly environments: readonly string[];
  readonly applications: readonly PageApplication[];
  /** What leaves git comes first, and of that the stateful objects. */
  readonly changes: readonly PageChange[];
  /** The comment's groups, in its order. */
  readonly groups: readonly PageGroup[];
  /** Each distinct unified diff, once. */
  readonly diffs: readonly string[];
  readonly findings: readonly PageFinding[];
  readonly notes: readonly string[];
  readonly files: readonly PageFile[];
}

/** An added, edited or deleted file. */
export interface PageFile {
  readonly path: string;
  /** Whether anything reads it, in words. */
  readonly state: string;
}

export interface PageApplication {
  /** `instance/namespace/name`, as deep links spell it. */
  readonly id: string;
  readonly name: string;
  /** Its name without its environment's: the matrix's row. */
  readonly row: string;
  readonly environment: string;
  readonly status: "added" | "removed" | "kept" | "changed" | "unchanged" | "failed" | "skipped";
  /** `changes`: on merge or on promotion. `unknown`: the change touches it, and it has no result. */
  readonly impact: "changes" | "unknown" | "none";
  /** Its objects, counted as the comment counts them: `+1 ~2 −3 ○4`. */
  readonly tally: string;
  /** The edited files that made it change. */
  readonly causes: readonly string[];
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
  /** Indices into `diffs`. `fullDiff` has every line of the object, and is absent where the plan lacks that or `diff` is it. */
  readonly diff: number;
  readonly fullDiff?: number;
  /** Another change says the same, as a child Application does for its parent. It is shown only under its Application. */
  readonly isRepeat: boolean;
  readonly remarks: readonly string[];
}

/** The edits that the same Applications share. */
export interface PageGroup {
  readonly edits: readonly PageEdit[];
  /** The edited files behind it, the likeliest first. */
  readonly causes: readonly string[];
  readonly isOutlier: boolean;
}

export interface PageEdit {
  /** The objects that have it, as indices into `changes`. */
  readonly changes: readonly number[];
  /** Its lines with noise folded, each hunk under `@@ place @@`. */
  readonly diff: string;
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
  /** Where the comment has it. `background`: a notice, or a fault that the base has too. */
  readonly section: "blockers" | "warnings" | "unevaluated" | "background";
  readonly isAccepted: boolean;
  readonly targets: readonly PageTarget[];
  /** The names of owners that are not among the Applications, such as an ApplicationSet. */
  readonly otherOwners: readonly string[];
  readonly allowLines: readonly string[];
}

/** Where a link leads: an Application, and perhaps one of its changed objects. */
export interface PageTarget {
  /** An index into `applications`. */
  readonly application: number;
  /** A change's `id`. */
  readonly object?: string;
  /** A line of that object at head. */
  readonly line?: number;
}
