import * as z from "zod/mini";

/** Changes to fold in the reports. Checks still see them. */
export const IgnoreRule = z.strictObject({
  applications: z.optional(z.array(z.string())),
  group: z.optional(z.string()),
  kind: z.optional(z.string()),
  name: z.optional(z.string()),
  jsonPointers: z.optional(z.array(z.string())),
});
export type IgnoreRule = z.infer<typeof IgnoreRule>;
