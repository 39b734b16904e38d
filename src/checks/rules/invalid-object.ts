import { isBuiltInClusterScoped } from "../../kubernetes/identity.ts";
import { describeProblem, type Problem } from "../../kubernetes/server/problem.ts";
import { podTemplateOf } from "../../kubernetes/pod-spec.ts";
import { type FieldPath, isEqual, listAt, stringAt, valueAt } from "../../model/json.ts";
import {
  counterpartOf,
  isForced,
  loadServer,
  type Submission,
  submissionOf,
  submissionsOf,
} from "../api-server/applying.ts";
import { type Bystander, bystandersOf } from "../api-server/crd-changes.ts";
import { inspectDefinition, inspectRootDefinitions } from "../api-server/definitions.ts";
import { isPlaceholderProblem } from "../api-server/secret-placeholders.ts";
import { stablePath, verdictOn } from "../api-server/verdicts.ts";
import type { Observation, Rule, RuleContext } from "../rule.ts";
import { describe, sentences } from "../wording.ts";

/** Objects that the API server will refuse, or will not take as they were meant. */
export const rule: Rule = {
  async inspect(app, context) {
    const inspected = (await submissionsOf(app, context)).map((submission) => inspectObject(submission, context));
    return (await Promise.all([inspectDefinition(app.definition, app.instance, app), ...inspected])).flat();
  },

  inspectInstance: inspectRootDefinitions,

  async compare(pair, context) {
    return (await Promise.all((await bystandersOf(pair, context)).map(recheck))).flat();
  },
};

async function inspectObject(submission: Submission, context: RuleContext): Promise<Observation[]> {
  const { app, resource } = submission;
  const other = await counterpartOf(app, resource, context);
  const problems = await problemsWith(submission, { isNew: context.change !== undefined && !other });
  if (!problems) context.unvalidated(resource);
  const live =
    other && problems?.length && context.fleet === context.change?.head
      ? await submissionOf(other.app, other.resource)
      : undefined;
  const observe = (problem: Problem, verdict = verdictOn(problem, resource)): Observation => ({
    ...verdict,
    owner: app,
    subject: { app, resource, path: problem.path },
  });
  return [
    ...(problems ?? []).map((problem) =>
      observe(
        problem,
        live && isTolerated(problem, live, submission) ? toleratedVerdict(problem, submission) : undefined,
      ),
    ),
    ...[...syncProblems(submission), ...mangledImages(submission)].map((problem) => observe(problem)),
  ];
}

/** The server lets a live object keep a value that a stricter CRD no longer allows, and waives a few rules of creation. */
function isTolerated(problem: Problem, live: Submission, { resource, request }: Submission): boolean {
  if (problem.isWaivedOver) return problem.isWaivedOver(live.resource.object, request.method);
  const place = problem.about === "key" ? problem.path.slice(0, -1) : problem.path;
  const isRedefined = live.request.crd !== undefined && !isEqual(live.request.crd.spec, request.crd?.spec);
  return isRedefined && isEqual(valueAt(live.resource.object, ...place), valueAt(resource.object, ...place));
}

/** Undefined when no schema covers the object. One whose version is not served has that rule's finding instead. */
async function problemsWith(
  { app, resource, request }: Submission,
  options = { isNew: false },
): Promise<Problem[] | undefined> {
  const server = await loadServer();
  if (server.servingOf(resource.object, request).status === "not-served") return [];
  const problems = await server.problemsOf(resource.object, { ...request, ...options });
  return problems?.filter((problem) => !isPlaceholderProblem(problem, app, resource));
}

async function recheck({ before, after, cause }: Bystander): Promise<Observation[]> {
  const pathOf = ({ path }: Problem): string => stablePath(after.resource.object, path);
  const known = new Set(before && (await problemsWith(before))?.map(pathOf));
  return ((await problemsWith(after)) ?? [])
    .filter((problem) => !known.has(pathOf(problem)))
    .map((problem) => ({
      ...toleratedVerdict(problem, after),
      owner: after.app,
      subject: { ...cause, path: ["spec", "versions"] },
    }));
}

/** Nothing excuses an unknown field, which server-side apply refuses before it looks at the live object. */
function toleratedVerdict(problem: Problem, { resource }: Submission): ReturnType<typeof verdictOn> {
  const verdict = verdictOn(problem, resource);
  if (!problem.refused || problem.sort === "unknown-field") return verdict;
  const message = sentences(
    `${describe(resource)} can stay, but the API server would refuse to create it again${problem.isWaivedOver ? "" : " under its changed CRD"}: ${describeProblem(problem, resource.object)}`,
  );
  return { ...verdict, severity: "warning", message };
}

/** What stops Argo CD or kubectl before the server is asked. */
function syncProblems({ resource, request }: Submission): Problem[] {
  const refusal = (path: FieldPath, requirement: string): Problem[] => [
    { path, requirement, about: "key", refused: true },
  ];
  const scope = request.crd ? stringAt(request.crd, "spec", "scope") : undefined;
  const isNamespaced = scope === "Namespaced" || isBuiltInClusterScoped(resource.group, resource.kind) === false;
  if (isNamespaced && !resource.namespace) {
    return refusal(["metadata", "namespace"], "is required, as the Application's destination names no namespace");
  }
  if (request.method !== "server-side" || !isForced(resource.object)) return [];
  return refusal(
    ["metadata", "annotations", "argocd.argoproj.io/sync-options"],
    "has Force=true, which cannot go with server-side apply: add Replace=true, or remove it",
  );
}

/** An unquoted tag of digits, such as a short commit id, is read as a float, which Helm prints as 1.234567e+06. */
function mangledImages({ resource }: Submission): Problem[] {
  const pod = podTemplateOf(resource.object);
  const pathsIn = (list: string): FieldPath[] =>
    pod ? listAt(pod.template, "spec", list).map((_, index) => [...pod.path, "spec", list, index, "image"]) : [];
  return [...pathsIn("containers"), ...pathsIn("initContainers")]
    .filter((path) => /:\d(\.\d+)?e\+\d+$/.test(stringAt(resource.object, ...path) ?? ""))
    .map((path) => ({
      path,
      requirement: "has a tag that was read as a number: put it in quotes",
      about: "value",
      refused: false,
    }));
}
