import { syncOption } from "../../argocd/sync-options.ts";
import { describeProblem, formatPath, isUnderAny, type Problem } from "../../kubernetes/server/problem.ts";
import type { ApplyMethod } from "../../kubernetes/server/request.ts";
import type { App, Resource } from "../../model/fleet.ts";
import type { RenderedPair } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { type FieldPath, isEqual, objectAt, stringAt, valueAt } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import { keptPaths, liveObjectOf } from "../cluster/live.ts";
import { optionsOf } from "../options.ts";
import { type InChange, kindKey, loadServer, submissionOf } from "../submissions.ts";
import type { SyncProblem } from "./problem.ts";

// Mirrors Argo CD v3.5.1: controller/sync.go.
// Fields that a change removes from git, and that the live object keeps.

const METHODS: Record<ApplyMethod, string> = {
  "client-side": "client-side apply",
  "server-side": "server-side apply",
  replace: "Replace=true",
};

/** The sync `diverges`, or it `fails` where what is kept cannot go with what is new. */
export async function leftoverProblems({ head: app, after }: RenderedPair, context: InChange): Promise<SyncProblem[]> {
  const found = after.map(async (resource): Promise<SyncProblem[]> => {
    const live = await liveObjectOf(app, resource, context);
    if (!live || isEqual(live.resource.object, resource.object)) return [];
    const { method, force } = optionsOf(app, resource, live.resource);
    if (method === "replace") return force ? [] : stillHeadless(app, live.resource, resource);
    const earlier = optionsOf(live.app, live.resource).method;
    if (earlier !== method && !(method === "server-side" && takesOverFields(app)))
      return afterSwitch(app, [live.resource, resource], earlier);
    return [...stillHeadless(app, live.resource, resource), ...keptStringData(app, live.resource, resource)];
  });
  return (await Promise.all(found)).flat();
}

/** By default Argo CD takes over the fields that kubectl set, but not those of its own client-side applies. */
function takesOverFields({ manifest }: App): boolean {
  const manager = manifest.metadata.annotations?.["argocd.argoproj.io/client-side-apply-migration-manager"];
  return manager === "argocd-controller" && syncOption("ClientSideApplyMigration", manifest) !== "false";
}

/** Each way of applying keeps its own record of the fields that it set, and removes no others. */
async function afterSwitch(
  app: App,
  [live, resource]: readonly [Resource, Resource],
  earlier: ApplyMethod,
): Promise<SyncProblem[]> {
  const server = await loadServer();
  const { request } = await submissionOf(app, resource);
  const { merged, leftovers } = server.mergeWithoutRemoving([live.object, resource.object], request);
  const kept = await keptPaths(app, live);
  const paths = leftovers.filter((path) => !isUnderAny(path, kept));
  if (!paths[0]) return [];
  const names = paths.map((path) => {
    const item = typeof path.at(-1) === "number" && stringAt(merged, ...path, "name");
    return item ? `${item} in ${formatPath(path.slice(0, -1))}` : formatPath(path);
  });
  const fact = `${describe(resource)} switches from ${METHODS[earlier]} to ${METHODS[request.method]}, which does not remove what was set before, so the live object will keep ${listed(names, 3)}`;
  const about = { app, resource, certain: true, remedy: "Merge the edit first, and switch in a later pull request" };

  const keyOf = ({ path, requirement }: Problem): string => `${formatPath(path)} ${requirement}`;
  const own = new Set((await server.problemsOf(resource.object, request))?.map(keyOf));
  const clash = (await server.problemsOf(merged, request))?.find((each) => each.refused && !own.has(keyOf(each)));
  if (!clash) return [{ ...about, outcome: "diverges", path: paths[0], key: "leftovers", cause: fact }];
  const cause = `${fact}. The API server will refuse the result: ${describeProblem(clash, merged)}`;
  return [{ ...about, outcome: "fails", path: clash.path, cause }];
}

function stillHeadless(app: App, live: Resource, resource: Resource): SyncProblem[] {
  const path = ["spec", "clusterIP"];
  if (
    kindKey(resource) !== "/Service" ||
    stringAt(live.object, ...path) !== "None" ||
    stringAt(resource.object, ...path)
  )
    return [];
  if ((stringAt(resource.object, "spec", "type") ?? "ClusterIP") !== "ClusterIP") return [];
  const cause = `${describe(resource)} will stay headless: the live object keeps clusterIP: None when git leaves it out`;
  return [{ outcome: "diverges", certain: true, app, resource, path, cause, remedy: "Give the Service a new name" }];
}

/** The server moves stringData into data, where no apply has a record of it. */
function keptStringData(app: App, live: Resource, resource: Resource): SyncProblem[] {
  if (kindKey(resource) !== "/Secret") return [];
  const keys = Object.keys(objectAt(live.object, "stringData")).filter((key) =>
    ["stringData", "data"].every((field) => valueAt(resource.object, field, key) === undefined),
  );
  if (keys.length === 0) return [];
  const path: FieldPath = ["stringData"];
  const cause = `The live ${describe(resource)} will keep ${listed(keys, 3)}: a key that leaves stringData stays in data`;
  const remedy = "Give it the annotation argocd.argoproj.io/sync-options: Replace=true, and remove that after the sync";
  return [{ outcome: "diverges", certain: true, app, resource, path, cause, remedy }];
}
