import * as z from "zod/mini";

/** The answer of a service that a generator would ask. */
export const GeneratorFixture = z.strictObject({
  /** A glob of ApplicationSet names. */
  applicationSet: z.string(),
  generator: z.enum(["pullRequest", "scmProvider", "plugin", "clusterDecisionResource"]),
  items: z.array(z.record(z.string(), z.unknown())),
});
export type GeneratorFixture = z.infer<typeof GeneratorFixture>;
