import { ignoredPaths } from "../../argocd/ignore-differences.ts";
import { formatPath, isUnderAny } from "../../kubernetes/server/problem.ts";
import type { RenderedPair } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import type { JsonObject } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import { diffMethodOf } from "../diff-method.ts";
import { counterpartOf, type InChange, isCustom, loadServer, ownDefinition } from "../submissions.ts";
import type { SyncProblem } from "./problem.ts";

/**
 * Under server-side apply Argo CD reads a manifest by the CRD that is live, to compare it with the live object. A field
 * that only the new CRD has is an error there, and an Application that cannot be compared is not synced, CRD and all.
 */
export async function comparisonProblems(
  { head: app, after }: RenderedPair,
  context: InChange,
): Promise<SyncProblem[]> {
  const found = after.map(async (resource): Promise<SyncProblem[]> => {
    const method = diffMethodOf(app, resource);
    if (method === "three-way" || resource.hooks.length > 0 || !isCustom(resource)) return [];
    const crd = await ownDefinition(app, resource);
    const liveCrd = crd && (await counterpartOf(app, crd, context))?.resource;
    if (!liveCrd || liveCrd.object === crd.object || !(await counterpartOf(app, resource, context))) return [];

    const unknownTo = async (definition: JsonObject): Promise<Map<string, SyncProblem["path"]>> => {
      const request = { kubeVersion: app.cluster.kubeVersion, method: "server-side", crd: definition } as const;
      const problems = (await (await loadServer()).problemsOf(resource.object, request)) ?? [];
      return new Map(
        problems.flatMap(({ sort, path }) => (sort === "unknown-field" ? [[formatPath(path), path]] : [])),
      );
    };
    const [before, now] = await Promise.all([unknownTo(liveCrd.object), unknownTo(crd.object)]);
    // The server's own dry run sees ignored fields too.
    const ignored = method === "server-side" ? [] : await ignoredPaths(resource, app.manifest, app.instance.settings);
    const paths = [...before].flatMap(([name, path]) => (now.has(name) || isUnderAny(path, ignored) ? [] : [path]));
    if (!paths[0]) return [];
    const cause = `${describe(resource)} uses ${listed(paths.map(formatPath), 3)}, which its CRD only gains in this change. Argo CD compares it under the old CRD, so it will stop with a ComparisonError and sync nothing, not even the CRD`;
    const remedy = "Merge the CRD first, in a pull request of its own";
    return [{ outcome: "fails", certain: true, app, resource, path: paths[0], key: "comparison", cause, remedy }];
  });
  return (await Promise.all(found)).flat();
}
