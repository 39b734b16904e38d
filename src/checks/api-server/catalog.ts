import { childSchemaOf } from "../../kubernetes/server/custom/schema.ts";
import { describeProblem, type Problem } from "../../kubernetes/server/problem.ts";
import type { Resource } from "../../model/fleet.ts";
import { pairOf, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { type FieldPath, type JsonObject, objectAt, toJsonText, valueAt } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { likelyMeant } from "../../support/misspelling.ts";
import { isPlaceholderProblem } from "../../sync/problems/secret-placeholders.ts";
import { isCustom, kindKey, loadServer, type Submission } from "../../sync/submissions.ts";
import { warnOf } from "../hazards.ts";
import type { Observation, RuleContext } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { stablePath } from "./wording.ts";

const crds = new WeakMap<JsonObject, JsonObject>();

/**
 * Checks a custom resource whose CRD is not rendered against the public catalog's schema. The cluster may have another
 * release of that CRD, so this only warns, and only of what the base does not do already. Undefined without a schema.
 */
export async function checkByCatalog(submission: Submission, context: RuleContext): Promise<Observation[] | undefined> {
  const { app, resource, request } = submission;
  if (context.instance !== context.change?.head || !isCustom(resource)) return undefined;
  const schema = await context.crdCatalog?.(resource);
  if (!schema) return undefined;
  const crd = memoize(crds, schema, () => ({
    spec: { versions: [{ name: resource.version, schema: { openAPIV3Schema: schema }, subresources: { status: {} } }] },
  }));
  const problemsOf = async ({ object }: Resource): Promise<readonly Problem[]> =>
    (await (await loadServer()).problemsOf(object, { ...request, crd })) ?? [];

  const problems = (await problemsOf(resource)).filter(
    (problem) => !isPlaceholderProblem(problem, app, resource) && !isInOpenMap(problem, schema),
  );
  if (problems.length === 0) return [];
  const live = ((await resourcesOf(pairOf(app, context.change)?.base)) ?? []).filter(
    (other) => kindKey(other) === kindKey(resource) && other.version === resource.version,
  );
  const known = await Promise.all(
    live.map(async (other) => (await problemsOf(other)).map((each) => keyOf(each, other))),
  );
  const accepted = new Set(known.flat());
  return problems
    .filter((problem) => !accepted.has(keyOf(problem, resource)))
    .map((problem) => {
      const { path, sort } = problem;
      const siblings = Object.keys(objectAt(schemaAt(schema, path.slice(0, -1)), "properties"));
      const meant = sort === "unknown-field" && likelyMeant(String(path.at(-1)), siblings);
      const message = sentences(
        `In ${describe(resource)}, ${describeProblem(problem, resource.object)}`,
        meant && `Did you mean ${meant}?`,
        "That is by the public CRD catalog's schema, which may not be the cluster's",
      );
      return warnOf("invalid-object", app, resource, { key: stablePath(resource.object, path), path, message });
    });
}

/** The same for a problem in any item of a list, and in any object of the kind. */
function keyOf({ path, requirement, about }: Problem, { object }: Resource): string {
  const value = about === "value" ? valueAt(object, ...path) : null;
  return toJsonText([path.filter((step) => typeof step === "string"), requirement, value]);
}

/** The catalog holds JSON Schemas, in which a map that lists no fields takes any. */
function isInOpenMap({ sort, path }: Problem, schema: JsonObject): boolean {
  return sort === "unknown-field" && !schemaAt(schema, path.slice(0, -1))?.properties;
}

function schemaAt(schema: JsonObject, path: FieldPath): JsonObject | undefined {
  return path.reduce<JsonObject | undefined>((outer, step) => outer && childSchemaOf(outer, step), schema);
}
