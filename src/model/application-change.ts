import * as z from "zod/mini";

export const ResourceChange = z.object({
  group: z.string(),
  kind: z.string(),
  namespace: z.string(),
  name: z.string(),
  change: z.enum(["added", "removed", "changed"]),
  /** A unified diff of the whole object, unfolded, with Secret values masked. */
  diff: z.string(),
});
export type ResourceChange = z.infer<typeof ResourceChange>;

export const ApplicationChange = z.object({
  instance: z.string(),
  namespace: z.string(),
  name: z.string(),
  environment: z.string(),
  status: z.enum(["added", "removed", "changed", "unchanged", "failed", "skipped"]),
  reason: z.optional(z.string()),
  resources: z.array(ResourceChange),
  /** A unified diff of the Application itself. */
  specDiff: z.optional(z.string()),
  /** What changes once the head reaches the branch that the Application follows. */
  promotion: z.optional(z.object({ branch: z.string(), resources: z.array(ResourceChange) })),
});
export type ApplicationChange = z.infer<typeof ApplicationChange>;
