import { ignoredPaths } from "../../argocd/ignore-differences.ts";
import { annotationItems, syncOption } from "../../argocd/sync-options.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import { formatPath, isUnderAny, type Problem, showValue } from "../../kubernetes/server/problem.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { type FieldPath, isEqual, stringAt } from "../../model/json.ts";
import { appliedResources, counterpartOf, loadServer, type Submission, submissionOf } from "../../sync/submissions.ts";
import { growthProblems } from "../../sync/claim-growth.ts";
import { isPlaceholderProblem } from "../../sync/secret-placeholders.ts";
import { optionsOf } from "../../sync/options.ts";
import type { ChangeContext, Observation, Rule } from "../rule.ts";
import { describe, sentences } from "../../sync/wording.ts";

/** Changes that the API server refuses to an object that exists. The base stands in for the live object. */
export const rule: Rule = {
  async compare({ head }, context) {
    if (!head) return [];
    const compared = (await appliedResources(head)).map((resource) => compareObject(head, resource, context));
    return (await Promise.all(compared)).flat();
  },
};

async function compareObject(app: App, resource: Resource, context: ChangeContext): Promise<Observation[]> {
  const live = (await counterpartOf(app, resource, context))?.resource;
  if (!live || isEqual(live.object, resource.object) || isCreatedAnew(live) || isCreatedAnew(resource)) return [];
  const submission = await submissionOf(app, resource);
  const request = { ...submission.request, kept: await keptPaths(app, live, resource) };
  const server = await loadServer();
  const problems = [
    ...(await server.updateProblemsOf([live.object, resource.object], request)),
    ...(await growthProblems(app, live, resource)).filter(({ path }) => !isUnderAny(path, request.kept)),
  ];
  return problems
    .filter((problem) => !isPlaceholderProblem(problem, app, resource))
    .map((problem) => observe(problem, submission, live));
}

/** A hook is deleted before its next run, or after its last, unless its only policy is to go when it fails. */
function isCreatedAnew({ object, hooks }: Resource): boolean {
  if (!stringAt(object, "metadata", "name")) return true;
  const policies = ["argocd.argoproj.io", "helm.sh"].flatMap((domain) =>
    annotationItems(object, `${domain}/hook-delete-policy`),
  );
  const staysOnSuccess =
    policies.length > 0 && policies.every((policy) => policy === "HookFailed" || policy === "hook-failed");
  return hooks.length > 0 && (!staysOnSuccess || hooks.includes("Skip"));
}

/** Ignoring a difference only hides it, unless the sync is told to respect that. */
async function keptPaths(app: App, ...versions: Resource[]): Promise<FieldPath[]> {
  if (syncOption("RespectIgnoreDifferences", app.manifest) !== "true") return [];
  return (
    await Promise.all(versions.map((version) => ignoredPaths(version, app.manifest, app.instance.settings)))
  ).flat();
}

function observe(problem: Problem, { app, resource, request }: Submission, live: Resource): Observation {
  const { path } = problem;
  const [from, to] = [live, resource].map(({ object }) =>
    problem.about === "value" ? showValue(object, path) : undefined,
  );
  const edit = from && to && from !== to ? ` (${from} to ${to})` : "";
  const what = `${formatPath(path) || "the object"}${edit} ${problem.requirement}`;
  // Argo CD replaces a CRD by updating it, so as not to lose its objects.
  const canRecreate = request.method === "client-side" || (request.method === "replace" && !isCrd(resource));
  const isRecreated = problem.refused && canRecreate && optionsOf(app, resource, live).force;
  const message = isRecreated
    ? sentences(`Argo CD will delete and recreate ${describe(resource)}, under Force=true: ${what}`)
    : problem.refused
      ? sentences(`The API server will refuse the change to ${describe(resource)}: ${what}`, remedyFor(resource))
      : sentences(`In ${describe(resource)}, ${what}`);
  return {
    rule: "immutable-field",
    severity: problem.refused && !isRecreated ? "error" : "warning",
    message,
    identity: `${resource.id} ${formatPath(path)}`,
    owner: app,
    subject: { app, resource, path },
  };
}

function remedyFor(resource: Resource): string {
  if (isCrd(resource) || resource.kind.startsWith("PersistentVolume"))
    return "Undo the edit, or move the data to a new object";
  if (resource.kind === "StatefulSet")
    return "Undo the edit, or delete the StatefulSet with --cascade=orphan before the sync";
  return "Undo the edit, give the object a new name, or have it recreated with the annotation argocd.argoproj.io/sync-options: Force=true,Replace=true";
}
