import { annotationItems, syncOption, syncWave } from "../argocd/sync-options.ts";
import type { ApplyMethod } from "../kubernetes/server/request.ts";
import type { App, Resource } from "../model/fleet.ts";

// Mirrors Argo CD v3.5.1: gitops-engine/pkg/sync/sync_context.go.

/** How a sync treats one object, once its own annotations and its Application's options are put together. */
export interface ObjectOptions {
  readonly method: ApplyMethod;
  /** Whether kubectl may delete the object and create it again. */
  readonly force: boolean;
  /** Whether a sync with pruning deletes it once it leaves git. */
  readonly prune: Permission;
  /** Whether the cascading deletion of its Application deletes it. */
  readonly delete: Permission;
  /** Its hook phases; none for an ordinary object. */
  readonly hooks: readonly string[];
  readonly wave: number;
}

export type Permission = "yes" | "no" | "confirm";

/** `live` is the object as the base has it, whose Force and Replace annotations count too. */
export function optionsOf(app: App, resource: Resource, live?: Resource): ObjectOptions {
  const option = (name: string): string | undefined => syncOption(name, app.manifest, resource.object);
  const isOn = (name: string): boolean =>
    option(name) === "true" ||
    (live !== undefined && annotationItems(live.object, "argocd.argoproj.io/sync-options").includes(`${name}=true`));
  const apply = option("ServerSideApply") === "true" ? "server-side" : "client-side";
  return {
    method: isOn("Replace") ? "replace" : apply,
    force: isOn("Force"),
    prune: permissionOf(option("Prune")),
    delete: permissionOf(option("Delete")),
    hooks: resource.hooks,
    wave: syncWave(resource.object),
  };
}

function permissionOf(value: string | undefined): Permission {
  if (value === "false") return "no";
  return value === "confirm" ? "confirm" : "yes";
}

/** Whether the Application refuses to sync while one of its objects is tracked by another Application. */
export function failsOnShared(app: App | undefined): boolean {
  return app !== undefined && syncOption("FailOnSharedResource", app.manifest) === "true";
}
