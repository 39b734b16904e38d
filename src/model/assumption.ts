import * as z from "zod/mini";

/** A fact that git lacks, and that was inferred from the base so that the run could go on. */
export const Assumption = z.object({
  fact: z.enum(["clusters", "settings", "api-versions", "repository", "stand-in"]),
  /** What was assumed and why, in plain sentences. Reports state equal ones once. */
  message: z.string(),
  /** The lines of `.wetdiff.yaml` that settle it. Empty for a stand-in, which needs none. */
  config: z.string(),
});
export type Assumption = z.infer<typeof Assumption>;
