import { isUnderAny } from "../../kubernetes/server/problem.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { byId, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { stringAt } from "../../support/json.ts";
import { hasDeletePolicy, isSynced, keptPaths } from "../cluster/live.ts";
import { describeUse, resolve } from "../cluster/references/resolve.ts";
import { usesOf } from "../cluster/references/uses.ts";
import { optionsOf } from "../options.ts";
import { kindKey } from "../submissions.ts";
import type { SyncProblem } from "./problem.ts";

// Objects that pass the API server's validation, and that cannot be applied all the same.

/** Metadata that belongs to the server: a name left for it to choose, or fields pasted from a live object. */
export async function metadataProblems(app: App, resource: Resource): Promise<SyncProblem[]> {
  const { method, force } = optionsOf(app, resource);
  const field = (name: string): string => stringAt(resource.object, "metadata", name) ?? "";
  const about = { outcome: "fails", app, resource } as const;
  if (!field("name") && field("generateName") && resource.hooks.length === 0 && method !== "replace") {
    const cause = `${describe(resource)} has a generateName and no name, so the whole sync will fail: Argo CD makes up names only for hooks`;
    return [
      {
        ...about,
        certain: true,
        path: ["metadata", "generateName"],
        cause,
        remedy: "Give it a name, or make it a hook",
      },
    ];
  }
  // Creating an object discards these fields. An update takes them as preconditions.
  const pasted = ["resourceVersion", "uid"].find((name) => !["", "0"].includes(field(name)));
  if (
    !pasted ||
    force ||
    !isSynced(resource) ||
    (["BeforeHookCreation", "HookSucceeded"] as const).some((policy) => hasDeletePolicy(resource, policy))
  )
    return [];
  const path = ["metadata", pasted];
  // Argo CD sets the live resourceVersion itself when it replaces these two.
  const isOverwritten = method === "replace" && ["Namespace", "CustomResourceDefinition"].includes(resource.kind);
  if (isOverwritten || isUnderAny(path, await keptPaths(app, resource))) return [];
  const certain = pasted === "resourceVersion";
  const effect = certain
    ? "will refuse each update as a conflict"
    : "refuses each update, unless that is the live object's";
  const cause = `${describe(resource)} has metadata.${pasted} in git, so the API server ${effect}`;
  return [
    { ...about, certain, path, cause, remedy: "Remove it, with any other field that was copied from a live object" },
  ];
}

/** A workload is accepted without its ServiceAccount, but a bare Pod is not. */
export async function podsWithoutAccount(base: App | undefined, app: App): Promise<SyncProblem[]> {
  const before = (await resourcesOf(base)) ?? [];
  const pods = ((await resourcesOf(app)) ?? []).filter(
    (resource) => kindKey(resource) === "/Pod" && isSynced(resource),
  );
  const problems: SyncProblem[] = [];
  for (const use of pods.flatMap(usesOf).filter(({ referent }) => referent.kind === "ServiceAccount")) {
    // One that is in use already was made outside git.
    const isInUse = before.flatMap(usesOf).some(({ referent }) => referent.id === use.referent.id);
    if (isInUse || byId(before).has(use.user.id) || (await resolve(use, app))) continue;
    const cause = `${describeUse(use)}, which nothing in git creates. Unless it exists already, the API server refuses the Pod`;
    const remedy = "Add the ServiceAccount, or correct the name";
    problems.push({ outcome: "fails", certain: false, app, resource: use.user, path: use.path, cause, remedy });
  }
  return problems;
}
