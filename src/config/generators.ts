import * as z from "zod/mini";

const Text = z.optional(z.string());
const Texts = z.optional(z.array(z.string()));
const Free = z.record(z.string(), z.unknown());

const PullRequestItem = z.strictObject({
  number: z.union([z.int(), z.string()]),
  branch: z.string(),
  head_sha: Text,
  target_branch: Text,
  title: Text,
  author: Text,
  labels: Texts,
  /** Derived from the branches unless given. */
  branch_slug: Text,
  target_branch_slug: Text,
});
export type PullRequestItem = z.infer<typeof PullRequestItem>;

/** One branch of one repository. */
const RepositoryItem = z.strictObject({
  repository: z.string(),
  url: z.string(),
  branch: z.string(),
  organization: Text,
  repository_id: z.optional(z.union([z.int(), z.string()])),
  sha: Text,
  labels: Texts,
  /** The files and folders that `pathsExist` and `pathsDoNotExist` find. */
  paths: Texts,
});
export type RepositoryItem = z.infer<typeof RepositoryItem>;

const scope = {
  applicationSet: z.string().check(z.describe("A glob of ApplicationSet names.")),
  match: z.optional(Free).check(z.describe("Fields that the generator must have, where a set asks more than once.")),
};

/** The answer of a service that a generator would ask. The first that fits is used. */
export const GeneratorFixture = z.discriminatedUnion("generator", [
  z.strictObject({ ...scope, generator: z.literal("pullRequest"), items: z.array(PullRequestItem) }),
  z.strictObject({ ...scope, generator: z.literal("scmProvider"), items: z.array(RepositoryItem) }),
  z.strictObject({ ...scope, generator: z.literal("plugin"), items: z.array(Free) }),
  z.strictObject({
    ...scope,
    generator: z.literal("clusterDecisionResource"),
    matchKey: Text.check(z.describe("The field of each item that names a cluster. Default: `clusterName`.")),
    items: z.array(Free),
  }),
]);
export type GeneratorFixture = z.infer<typeof GeneratorFixture>;
