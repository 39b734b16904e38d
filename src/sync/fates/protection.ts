import { syncsProgressively } from "../../applicationset/policy.ts";
import { RESOURCES_FINALIZER } from "../../argocd/application.ts";
import { annotationItems, prunesAutomatically, syncOption } from "../../argocd/sync-options.ts";
import type { App } from "../../model/fleet.ts";
import { type JsonObject, listAt, valueAt } from "../../support/json.ts";

// Mirrors Argo CD v3.5.1: controller/appcontroller.go, gitops-engine/pkg/sync/sync_context.go.
// Argo CD has two ways to remove an object, pruning it and deleting its Application, and each heeds only its own options.

const SYNC_OPTIONS = "argocd.argoproj.io/sync-options";
const KEEP = "helm.sh/resource-policy: keep";

export function ownOption(object: JsonObject, option: string): boolean {
  return annotationItems(object, SYNC_OPTIONS).includes(option);
}

/** Those of an Application's or a set's finalizers that make its deletion cascade. */
export function cascadingFinalizers(object: JsonObject): string[] {
  const names = ["", "/foreground", "/background"].map((suffix) => RESOURCES_FINALIZER + suffix);
  return names.filter((name) => listAt(object, "metadata", "finalizers").includes(name));
}

/** Under RollingSync the set's controller turns automated sync off and does the syncing, and pruning, itself. */
export function prunesOnMerge({ manifest, definition: { parent }, instance }: App): boolean {
  if (prunesAutomatically(manifest)) return true;
  const isRolling = parent.type === "set" && syncsProgressively(parent.definition.object, instance.settings);
  return isRolling && manifest.spec.syncPolicy?.automated?.prune === true;
}

/** Automated sync refuses to prune every last object, unless `allowEmpty` lets it. */
export function refusesToEmpty({ manifest }: App): boolean {
  return prunesAutomatically(manifest) && !manifest.spec.syncPolicy?.automated?.allowEmpty;
}

/** Whether an object outlives the cascading deletion of its Application. */
export function survivesCascade(object: JsonObject, app: App): boolean {
  return (
    object.kind === "CustomResourceDefinition" ||
    syncOption("Delete", app.manifest, object) === "false" ||
    isKept(object)
  );
}

/** What was meant to save these objects from a prune, but does not. `app` is the one that prunes, if it is in git. */
export function uselessAgainstPrune(objects: readonly JsonObject[], app: App | undefined): string[] {
  const deleteIsOff = (object: JsonObject): boolean =>
    app ? syncOption("Delete", app.manifest, object) === "false" : ownOption(object, "Delete=false");
  return [
    objects.some(deleteIsOff) && "Delete=false does not stop a prune",
    objects.some(isKept) && `${KEEP} does not stop a prune`,
    app &&
      ownOption(app.manifest, "Prune=false") &&
      "Prune=false in the Application's annotations protects the Application, not its objects",
  ].filter((hint) => typeof hint === "string");
}

/** What was meant to save these objects from the deletion of their Application, but does not. */
export function uselessAgainstCascade(objects: readonly JsonObject[], app: App): string[] {
  const pruneIsOff = (object: JsonObject): boolean => syncOption("Prune", app.manifest, object) === "false";
  return [
    objects.some(pruneIsOff) && "Prune=false does not stop a cascading deletion, as Delete=false would",
    isPruneSpeltOut(app) && "prune: false does not stop a cascading deletion",
  ].filter((hint) => typeof hint === "string");
}

/** Decoding drops a `false`, so look at what was written. */
function isPruneSpeltOut({ definition: { object, parent } }: App): boolean {
  const written = parent.type === "set" ? valueAt(parent.definition.object, "spec", "template") : object;
  return valueAt(written, "spec", "syncPolicy", "automated", "prune") === false;
}

function isKept(object: JsonObject): boolean {
  return annotationItems(object, "helm.sh/resource-policy").includes("keep");
}
