import * as z from "zod/mini";
import { ApplicationChange } from "./application-change.ts";
import { Finding, Verdict } from "./finding.ts";
import { FAIL_ON } from "./rules.ts";

// The one result value. Import it with `import type` unless reading a stored plan: building the schema takes time.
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
