import { matchesGlob } from "../../argocd/glob.ts";
import type { GeneratorFixture } from "../../config/generators.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import { isEqual, isObject, valueAt } from "../../support/json.ts";
import type { GeneratorContext } from "./generator.ts";

type Kind = GeneratorFixture["generator"];

const EXAMPLE_ITEMS: Record<Kind, string> = {
  pullRequest: "{ number: 1, branch: BRANCH, target_branch: main, head_sha: COMMIT }",
  scmProvider: "{ organization: OWNER, repository: NAME, url: URL, branch: main }",
  plugin: "{ KEY: VALUE }",
  clusterDecisionResource: "{ clusterName: NAME }",
};

/** The config's stand-in for the service that a generator asks. Without one, its Applications are unknown, not absent. */
export function fixtureFor<K extends Kind>(
  kind: K,
  spec: object,
  context: GeneratorContext,
): Extract<GeneratorFixture, { generator: K }> {
  const found = context.fixtures.find(
    (fixture): fixture is Extract<GeneratorFixture, { generator: K }> =>
      fixture.generator === kind &&
      matchesGlob(fixture.applicationSet, context.setName) &&
      contains(spec, fixture.match ?? {}),
  );
  if (found) return found;
  throw new NotEvaluatedError(
    `Its ${kind} generator asks a service outside git, and the config has no answer for it.`,
    {
      reason: "fixture",
      remedy: [
        "Give an answer in .wetdiff.yaml:",
        "generators:",
        `  - applicationSet: ${JSON.stringify(context.setName)}`,
        `    generator: ${kind}`,
        "    items:",
        `      - ${EXAMPLE_ITEMS[kind]}`,
      ].join("\n"),
    },
  );
}

function contains(value: unknown, part: unknown): boolean {
  if (!isObject(part)) return isEqual(value, part);
  return Object.entries(part).every(([key, item]) => contains(valueAt(value, key), item));
}
