import { isBuiltInClusterScoped } from "../../kubernetes/identity.ts";
import { containersOf } from "../../kubernetes/pod-spec.ts";
import type { Problem } from "../../kubernetes/server/problem.ts";
import { type FieldPath, stringAt } from "../../support/json.ts";
import { optionsOf } from "../../sync/options.ts";
import type { Submission } from "../../sync/submissions.ts";
import { NUMBER_AS_TAG } from "../suspect/images.ts";

// Faults of an object that the API server's validation has no part in.

/** What stops Argo CD or kubectl before the server is asked. */
export function problemsBeforeServer({ app, resource, request }: Submission): Problem[] {
  const refusal = (path: FieldPath, requirement: string): Problem[] => [
    { path, requirement, about: "key", refused: true },
  ];
  const scope = request.crd ? stringAt(request.crd, "spec", "scope") : undefined;
  const isNamespaced = scope === "Namespaced" || isBuiltInClusterScoped(resource.group, resource.kind) === false;
  if (isNamespaced && !resource.namespace) {
    return refusal(["metadata", "namespace"], "is required, as the Application's destination names no namespace");
  }
  if (request.method !== "server-side" || !optionsOf(app, resource).force) return [];
  return refusal(
    ["metadata", "annotations", "argocd.argoproj.io/sync-options"],
    "has Force=true, which cannot go with server-side apply: remove it",
  );
}

/** An unquoted tag of digits, such as a short commit id, is read as a float, which Helm prints as 1.234567e+06. */
export function mangledImages({ resource }: Submission): Problem[] {
  return containersOf(resource.object)
    .map(({ path }) => [...path, "image"])
    .filter((path) => NUMBER_AS_TAG.test(stringAt(resource.object, ...path) ?? ""))
    .map((path) => ({
      path,
      requirement: "has a tag that was read as a number: put it in quotes",
      about: "value",
      refused: false,
    }));
}
