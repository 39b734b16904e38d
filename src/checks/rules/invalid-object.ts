import { isRepeat, type Problem } from "../../kubernetes/server/problem.ts";
import { comparableHead, renderedPair } from "../../queries/change.ts";
import { isEqual, valueAt } from "../../support/json.ts";
import { liveObjectOf } from "../../sync/cluster/live.ts";
import { comparisonProblems, leftoverProblems, metadataProblems, takenNodePorts } from "../../sync/problems/index.ts";
import { isPlaceholderProblem } from "../../sync/problems/secret-placeholders.ts";
import { counterpartOf, loadServer, type Submission, submissionOf } from "../../sync/submissions.ts";
import { submissionsOf } from "../api-server/applying.ts";
import { checkByCatalog } from "../api-server/catalog.ts";
import { resourcesUnderChangedCrds, type UnchangedResource } from "../api-server/crd-changes.ts";
import { inspectDefinition, inspectRootDefinitions } from "../api-server/definitions.ts";
import { mangledImages, problemsBeforeServer } from "../api-server/other-problems.ts";
import { withRepeatsJoined } from "../api-server/repeats.ts";
import { isUndecodableField } from "../api-server/undecodable.ts";
import { webhookRefusalsOf } from "../api-server/webhooks.ts";
import { type ProblemReport, reportProblem, reportToleratedProblem, stablePath } from "../api-server/wording.ts";
import { newHazards, touchedIn } from "../hazards.ts";
import type { Observation, Rule, RuleContext } from "../rule.ts";
import { observeProblems } from "../sync-problems.ts";

/** Objects that the API server will refuse, or will not take as they were meant. */
export const rule: Rule = {
  async inspect(app, context) {
    const inspected = (await submissionsOf(app, context)).map((submission) => inspectObject(submission, context));
    // Across a change, `compare` asks about the node ports that are new.
    const ports = context.change ? [] : observeProblems("invalid-object", await takenNodePorts(app, context));
    return [
      ...ports,
      ...(await Promise.all([inspectDefinition(app.definition, app.instance, app), ...inspected])).flat(),
    ];
  },

  inspectInstance: inspectRootDefinitions,

  async compare(pair, context) {
    const [sides, head] = await Promise.all([renderedPair(pair), comparableHead(pair)]);
    const problems = await Promise.all([
      sides ? comparisonProblems(sides, context) : [],
      sides ? leftoverProblems(sides, context) : [],
      head ? takenNodePorts(head, context) : [],
    ]);
    const failures = problems.flat().filter(({ outcome }) => outcome === "fails");
    const rechecked = await Promise.all((await resourcesUnderChangedCrds(pair, context)).map(recheck));
    const app = await touchedIn(pair);
    const byWebhooks = app ? newHazards("invalid-object", app, webhookRefusalsOf) : [];
    return [...observeProblems("invalid-object", failures), ...rechecked.flat(), ...byWebhooks];
  },
};

async function inspectObject(submission: Submission, context: RuleContext): Promise<Observation[]> {
  const { app, resource } = submission;
  const other = await counterpartOf(app, resource, context);
  const problems = await problemsWith(submission, { isNew: context.change !== undefined && !other });
  const byCatalog = problems ? [] : await checkByCatalog(submission, context);
  if (!byCatalog) context.unvalidated(resource);
  const replacesLive = other && problems?.length && context.instance === context.change?.head;
  const live = replacesLive ? await submissionOf(other.app, other.resource) : undefined;
  const observe = (problem: Problem, report: ProblemReport): Observation => ({
    ...report,
    owner: app,
    subject: { app, resource, path: problem.path },
  });
  const counterpart = other && problems?.some(isRepeat) ? await submissionOf(other.app, other.resource) : undefined;
  const clashes = await clashesIn(submission, context);
  const isClash = (problem: Problem): boolean =>
    !problem.refused && clashes.some(({ path }) => isEqual(path, problem.path));
  const distinct = withRepeatsJoined(
    { object: resource.object, problems: [...(problems ?? []).filter((problem) => !isClash(problem)), ...clashes] },
    counterpart && { object: counterpart.resource.object, problems: (await problemsWith(counterpart)) ?? [] },
  );
  const fromServer = distinct.map((problem) => {
    const report = live && isTolerated(problem, live, submission) ? reportToleratedProblem : reportProblem;
    return observe(problem, report(problem, resource));
  });
  const others = [...problemsBeforeServer(submission), ...mangledImages(submission)];
  return [
    ...fromServer,
    ...(byCatalog ?? []),
    ...others.map((problem) => observe(problem, reportProblem(problem, resource))),
    ...observeProblems("invalid-object", await metadataProblems(app, resource)),
  ];
}

/** List items that client-side apply will confuse with one another when it patches the live object. */
async function clashesIn({ app, resource, request }: Submission, context: RuleContext): Promise<Problem[]> {
  const live = context.instance === context.change?.head ? await liveObjectOf(app, resource, context) : undefined;
  return live ? (await loadServer()).mergeKeyClashes([live.resource.object, resource.object], request) : [];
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
  return problems?.filter(
    (problem) =>
      !isPlaceholderProblem(problem, app, resource) && !isUndecodableField(problem, resource.object, app.instance),
  );
}

async function recheck({ before, after, cause }: UnchangedResource): Promise<Observation[]> {
  const pathOf = ({ path }: Problem): string => stablePath(after.resource.object, path);
  const known = new Set(before && (await problemsWith(before))?.map(pathOf));
  return ((await problemsWith(after)) ?? [])
    .filter((problem) => !known.has(pathOf(problem)))
    .map((problem) => ({
      ...reportToleratedProblem(problem, after.resource),
      owner: after.app,
      subject: { ...cause, path: ["spec", "versions"] },
    }));
}
