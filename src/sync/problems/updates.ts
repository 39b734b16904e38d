import { syncOption } from "../../argocd/sync-options.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import { formatPath, isUnderAny, type Problem, showValue } from "../../kubernetes/server/problem.ts";
import type { ApplyMethod } from "../../kubernetes/server/request.ts";
import type { App, Resource } from "../../model/fleet.ts";
import type { RenderedPair } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { isEqual, objectAt, stringAt, valueAt } from "../../support/json.ts";
import { hasDeletePolicy, keptPaths, liveObjectOf } from "../cluster/live.ts";
import { growthProblems } from "../cluster/storage-classes.ts";
import { optionsOf } from "../options.ts";
import { type InChange, kindKey, loadServer, submissionOf } from "../submissions.ts";
import { triggersSync } from "../trigger.ts";
import type { SyncProblem } from "./problem.ts";
import { isPlaceholderProblem } from "./secret-placeholders.ts";

// Updates that the API server refuses to an object that exists, and what Argo CD does then.

interface Update {
  readonly app: App;
  readonly live: Resource;
  readonly resource: Resource;
}

const OPTIONS = "the annotation argocd.argoproj.io/sync-options";

/** Kinds whose live spec holds more than git's, in fields that cannot be removed. Replace=true sends git's alone. */
const FILLED_IN = new Map([
  ["/PersistentVolumeClaim", "the volumeName that it was bound with"],
  ["/Pod", "the node and the token volume that it was given"],
  ["batch/Job", "the selector that the server gave the Job"],
]);

/** Kinds that are known to lose nothing when they are deleted and created again from git. */
const SAFE_TO_RECREATE = new Set(
  (
    "/ConfigMap /Pod /ResourceQuota /Secret /Service apps/DaemonSet apps/Deployment apps/ReplicaSet batch/Job " +
    "discovery.k8s.io/EndpointSlice networking.k8s.io/IngressClass node.k8s.io/RuntimeClass " +
    "rbac.authorization.k8s.io/ClusterRoleBinding rbac.authorization.k8s.io/RoleBinding " +
    "scheduling.k8s.io/PriorityClass storage.k8s.io/CSIDriver storage.k8s.io/StorageClass"
  ).split(" "),
);

export async function updateProblems(sides: RenderedPair, context: InChange): Promise<SyncProblem[]> {
  const app = sides.head;
  const found = sides.after.map(async (resource): Promise<SyncProblem[]> => {
    const live = await liveObjectOf(app, resource, context);
    if (!live) return [];
    const update = { app, live: live.resource, resource };
    const { method, force } = optionsOf(app, resource, live.resource);
    const isEdited = !isEqual(live.resource.object, resource.object);
    if (!isEdited) {
      if (method !== "replace" || force || !FILLED_IN.has(kindKey(resource))) return [];
      if (syncOption("ApplyOutOfSyncOnly", app.manifest) === "true" && resource.hooks.length === 0) return [];
    }
    const refusals = await refusalsOf(update, method);
    if (refusals.length === 0) return [];
    const isStarted = await triggersSync(sides);
    if (!isEdited && !isStarted && optionsOf(live.app, live.resource).method === "replace") return [];
    return Promise.all(refusals.map((refusal) => outcomeOf(refusal, update, isStarted)));
  });
  return (await Promise.all(found)).flat();
}

/** The API server's objections to updating a live object to a manifest. */
export async function refusalsOf(update: Update, method: ApplyMethod): Promise<Problem[]> {
  const { app, live, resource } = update;
  const request = {
    ...(await submissionOf(app, resource)).request,
    method,
    kept: await keptPaths(app, live, resource),
  };
  const problems = [
    ...(await (await loadServer()).updateProblemsOf([live.object, resource.object], request)),
    ...(await growthProblems(app, live, resource)).filter(({ path }) => !isUnderAny(path, request.kept)),
  ].filter((problem) => !isPlaceholderProblem(problem, app, resource));
  return problems.length === 0 && method === "replace" ? droppedByReplace(update) : problems;
}

/** The server's own checks cover a Job. What a controller fills in later is known only here. */
async function droppedByReplace({ app, resource }: Update): Promise<Problem[]> {
  const kind = kindKey(resource);
  if (kind === "/PersistentVolumeClaim") {
    if (stringAt(resource.object, "spec", "volumeName")) return [];
    const bound = { ...resource.object, spec: { ...objectAt(resource.object, "spec"), volumeName: "bound" } };
    if (isUnderAny(["spec", "volumeName"], await keptPaths(app, { ...resource, object: bound }))) return [];
  } else if (kind !== "/Pod") return [];
  return [
    {
      path: ["spec"],
      requirement: `cannot be replaced, as that would drop ${FILLED_IN.get(kind)}`,
      about: "key",
      refused: true,
    },
  ];
}

async function outcomeOf(problem: Problem, update: Update, isStarted: boolean): Promise<SyncProblem> {
  const { app, live, resource } = update;
  const { path } = problem;
  const [from, to] = [live, resource].map(({ object }) =>
    problem.about === "value" ? showValue(object, path) : undefined,
  );
  const edit = from && to && from !== to ? ` (${from} to ${to})` : "";
  const what = `${formatPath(path) || "the object"}${edit} ${problem.requirement}`;
  const name = describe(resource);
  const about = { app, resource, path };
  if (!problem.refused) return { ...about, outcome: "fails", certain: false, cause: `In ${name}, ${what}` };

  const { method, force } = optionsOf(app, resource, live);
  // Argo CD replaces a CRD by updating it, so as not to lose its objects.
  if (force && (method === "client-side" || (method === "replace" && !isCrd(resource)))) {
    const cause = `Argo CD will delete and recreate ${name}, under Force=true: ${what}`;
    return { ...about, outcome: "recreates", certain: true, cause };
  }
  if (hasDeletePolicy(resource, "HookFailed")) {
    const cause = `The first attempt to apply the hook ${name} will fail, and only a retry succeeds, once HookFailed has deleted it: ${what}`;
    return { ...about, outcome: "recreates", certain: true, cause, remedy: await remedyFor(update, method) };
  }
  const doubt = doubtAbout(update);
  const action = method === "replace" ? `to replace ${name}, under Replace=true` : `the change to ${name}`;
  const timing = isStarted ? "" : ". This change starts no sync, so the next one meets that";
  return {
    ...about,
    outcome: "fails",
    certain: !doubt && (isStarted || !isEqual(live.object, resource.object)),
    cause: `The API server ${doubt ? "may" : "will"} refuse ${action}${doubt ?? ""}: ${what}${timing}`,
    remedy: await remedyFor(update, method),
  };
}

function doubtAbout({ app, live, resource }: Update): string | undefined {
  if (live.kind === "Job" && valueAt(live.object, "spec", "ttlSecondsAfterFinished") !== undefined)
    return ", unless the old one has expired";
  if (optionsOf(app, resource, live).method !== optionsOf(app, resource).method)
    return ", which counts for as long as the live object has it";
  return undefined;
}

/** Tries the other ways of applying before any that deletes the object. */
async function remedyFor(update: Update, method: ApplyMethod): Promise<string> {
  const { app, resource } = update;
  const works = async (other: ApplyMethod): Promise<boolean> =>
    other !== method && (await refusalsOf(update, other)).every(({ refused }) => !refused);
  if (resource.hooks.length > 0 && SAFE_TO_RECREATE.has(kindKey(resource)))
    return "Add BeforeHookCreation to its hook-delete-policy";
  if (method === "replace" && (await works("client-side"))) {
    if (syncOption("Replace", app.manifest) === "true")
      return "Take Replace=true off the Application, and annotate only the objects that need it";
    const where =
      optionsOf(app, resource).method === "replace" ? "in git and on the live object" : "on the live object";
    return `Take Replace=true out of ${OPTIONS}, ${where}`;
  }
  if (await works("replace"))
    return `Give it ${OPTIONS}: Replace=true, which updates it in place, and remove that after the sync`;
  if (await works("client-side")) return `Give it ${OPTIONS}: ServerSideApply=false`;
  if (resource.kind === "StatefulSet")
    return "Undo the edit, or delete the StatefulSet with --cascade=orphan before the sync";
  if (!SAFE_TO_RECREATE.has(kindKey(resource))) return "Undo the edit, or move what it holds to a new object";
  return `Undo the edit, or give the object a new name. Or have it deleted and recreated with ${OPTIONS}: Force=true,Replace=true, and remove that afterwards, as it recreates the object on every sync`;
}
