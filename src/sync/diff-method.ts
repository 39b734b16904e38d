import { isSwitchedOn } from "../argocd/settings.ts";
import { annotationItems, syncOption } from "../argocd/sync-options.ts";
import type { App, Resource } from "../model/fleet.ts";

// Mirrors Argo CD v3.5.1: controller/state.go, gitops-engine/pkg/diff/diff.go.

/**
 * How Argo CD predicts what a sync would make of a live object: by kubectl's three-way merge, by merging field
 * ownership itself, or by a dry run on the server (`ServerSideDiff=true`), which alone knows the server's defaults.
 */
export type DiffMethod = "three-way" | "structured" | "server-side";

export function diffMethodOf({ manifest, instance }: App, { object }: Resource): DiffMethod {
  const options = annotationItems(manifest, "argocd.argoproj.io/compare-options");
  const isAsked =
    options.includes("ServerSideDiff=true") ||
    isSwitchedOn(instance.settings.parameters["controller.diff.server.side"]);
  if (isAsked && !options.includes("ServerSideDiff=false")) return "server-side";
  // An object can opt out of the Application's server-side apply, but not out of the diff that goes with it.
  const values = [syncOption("ServerSideApply", manifest), syncOption("ServerSideApply", manifest, object)];
  return values.includes("true") ? "structured" : "three-way";
}
