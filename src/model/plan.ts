import * as z from "zod/mini";
import { ApplicationChange } from "./application-change.ts";
import { Assumption } from "./assumption.ts";
import { Finding, Verdict } from "./finding.ts";
import { FAIL_ON } from "./rules.ts";

/** What became of one added, edited or deleted file. */
export const ChangedFile = z.object({
  path: z.string(),
  /**
   * `read`: by an Application, set or root that was evaluated. `unknown`: possibly read by one that has no result.
   * `unread`: nothing can read it.
   */
  state: z.enum(["read", "unknown", "unread"]),
  /** For `unknown`, the names of those that have no result. */
  by: z.optional(z.array(z.string())),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

// The result of `diff`, from which every report is made. Use `import type` except to read a stored plan: building the
// schema slows the start.
export const Plan = z.object({
  schemaVersion: z.literal(1),
  verdict: Verdict,
  failOn: z.enum(FAIL_ON),
  targetBranch: z.string(),
  /** Commit ids. */
  base: z.string(),
  head: z.string(),
  /** The head is the working tree, on top of that commit. */
  workingTree: z.boolean(),
  /** All of them, in promotion order. */
  environments: z.array(z.string()),
  applications: z.array(ApplicationChange),
  findings: z.array(Finding),
  /** Diffs with every line of their object as context, masked, by digest. Equal objects share one. */
  fullDiffs: z.optional(z.record(z.string(), z.string())),
  /** Every changed file. Plans of 1.0.0 lack it. */
  files: z.optional(z.array(ChangedFile)),
  assumptions: z.optional(z.array(Assumption)),
  /** Changed manifests and values files that no Application reads. */
  unreadFiles: z.array(z.string()),
  /** The config's path, when this change edits it. */
  changedConfig: z.optional(z.string()),
  /** Changed objects whose kind has no known schema. */
  unvalidated: z.number(),
  /** Facts about the run itself, in plain text. */
  notes: z.array(z.string()),
  /** The renderers used, beside the versions that Argo CD ships. */
  tools: z.array(z.object({ name: z.string(), version: z.string(), expected: z.string() })),
  /** Set in a part of a plan. `run` is equal in the shards that belong together. */
  shard: z.optional(z.object({ index: z.number(), count: z.number(), run: z.string() })),
});
export type Plan = z.infer<typeof Plan>;
