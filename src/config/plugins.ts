import * as z from "zod/mini";

const Command = z.strictObject({ command: z.array(z.string()), args: z.optional(z.array(z.string())) });

/** Argo CD's own ConfigManagementPlugin, so that a sidecar's plugin.yaml can be pasted in. */
export const Plugin = z.strictObject({
  apiVersion: z.optional(z.string()),
  kind: z.optional(z.literal("ConfigManagementPlugin")),
  metadata: z.looseObject({ name: z.string() }),
  reads: z
    .optional(z.array(z.string()))
    .check(
      z.describe(
        "Paths and globs that it reads besides the source's folder. It then runs only when one of these changes.",
      ),
    ),
  spec: z.looseObject({
    version: z.optional(z.string()),
    init: z.optional(Command),
    generate: Command,
    discover: z.optional(
      z.strictObject({
        fileName: z.optional(z.string()),
        find: z.optional(z.extend(z.partial(Command), { glob: z.optional(z.string()) })),
      }),
    ),
  }),
});
export type Plugin = z.infer<typeof Plugin>;
