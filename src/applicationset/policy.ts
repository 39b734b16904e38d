import { decodeApplication } from "../argocd/application.ts";
import { APPLICATION_SHAPE } from "../argocd/application-shape.ts";
import { pathSelectionOf, selectPaths } from "../argocd/ignore-differences.ts";
import { isSwitchedOn } from "../argocd/settings.ts";
import { conform } from "../argocd/shape.ts";
import type { Application, Settings } from "../model/argocd.ts";
import {
  type FieldPath,
  isEqual,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  setEntry,
  stringAt,
  stringsIn,
  valueAt,
} from "../support/json.ts";
import { groupBy } from "../support/memo.ts";

// Mirrors Argo CD v3.5.1: applicationset/controllers/applicationset_controller.go, applicationset/utils/policy.go.
// Mirrors Argo CD v3.5.1: applicationset/utils/createOrUpdate.go.

const ALWAYS_PRESERVED = {
  annotations: ["notified.notifications.argoproj.io", "argocd.argoproj.io/refresh", "argocd.argoproj.io/hydrate"],
  labels: [],
};
const HOOK_FINALIZER = /^(pre|post)-delete-finalizer\.argocd\.argoproj\.io/;

/** What the controller may do to the Applications that a set already has. It may always create. */
export function setPolicy(set: JsonObject, settings: Settings): { update: boolean; delete: boolean } {
  const ofController = settings.parameters["applicationsetcontroller.policy"];
  const mayOverride =
    isSwitchedOn(settings.parameters["applicationsetcontroller.enable.policy.override"]) ?? !ofController;
  const policy = (mayOverride && stringAt(set, "spec", "syncPolicy", "applicationsSync")) || ofController;
  return {
    update: policy !== "create-only" && policy !== "create-delete",
    delete: policy !== "create-only" && policy !== "create-update",
  };
}

/** Whether the controller syncs the set's Applications step by step. It then prunes where `automated.prune` says so. */
export function syncsProgressively(set: JsonObject, settings: Settings): boolean {
  return (
    isSwitchedOn(settings.parameters["applicationsetcontroller.enable.progressive.syncs"]) === true &&
    stringAt(set, "spec", "strategy", "type") === "RollingSync" &&
    listAt(set, "spec", "strategy", "rollingSync", "steps").length > 0
  );
}

/** A live Application after the set has updated it, given the set's policy, preserved fields and ignore rules. */
export async function updatedApplication(
  set: JsonObject,
  live: Application,
  generated: Application,
  settings: Settings,
): Promise<Application> {
  if (!setPolicy(set, settings).update) return live;
  if (isEqual(live, generated)) return generated;
  const wanted = { ...generated, metadata: preserveMetadata(set, { live, generated, settings }) };
  const rules = listAt(set, "spec", "ignoreApplicationDifferences").filter((rule) =>
    ["", live.metadata.name].includes(stringAt(rule, "name") ?? ""),
  );
  const [before, after] = [await withoutIgnored(live, rules, settings), await withoutIgnored(wanted, rules, settings)];
  return decodeApplication(patchLike(live, before, after), live.metadata.namespace);
}

function preserveMetadata(
  set: JsonObject,
  { live, generated, settings }: { live: Application; generated: Application; settings: Settings },
): Application["metadata"] {
  const metadata = { ...generated.metadata };
  for (const field of ["annotations", "labels"] as const) {
    const keys = [
      ...ALWAYS_PRESERVED[field],
      ...stringsIn(listAt(set, "spec", "preservedFields", field)),
      ...(settings.parameters[`applicationsetcontroller.global.preserved.${field}`]?.split(",") ?? []),
    ].map((key) => key.trim());
    const preserved = Object.entries(live.metadata[field] ?? {}).filter(([key]) => keys.includes(key));
    if (preserved.length > 0) metadata[field] = { ...metadata[field], ...Object.fromEntries(preserved) };
  }
  const hooks = live.metadata.finalizers?.filter((finalizer) => HOOK_FINALIZER.test(finalizer)) ?? [];
  if (hooks.length > 0) metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), ...hooks])];
  return metadata;
}

async function withoutIgnored(
  application: Application,
  rules: readonly Json[],
  settings: Settings,
): Promise<JsonObject> {
  let object: JsonObject = application;
  for (const rule of rules)
    object = objectAt(without(object, await selectPaths(object, pathSelectionOf(rule), settings)));
  // Argo CD reads the rest back into its Go type, which drops the maps and lists that are now empty.
  const metadata = { ...objectAt(object, "metadata"), name: application.metadata.name };
  return objectAt(conform({ ...object, metadata }, APPLICATION_SHAPE));
}

function without(value: Json | undefined, paths: readonly FieldPath[]): Json | undefined {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return undefined;
  const byStep = groupBy(paths, (path) => path[0]);
  const rest = (item: Json | undefined, step: string | number): Json | undefined =>
    without(item, byStep.get(step)?.map((path) => path.slice(1)) ?? []);
  if (Array.isArray(value)) return value.map(rest).filter((item) => item !== undefined);
  const entries = Object.entries(objectAt(value)).map(([key, item]) => [key, rest(item, key)] as const);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

/** Applies to `live` the JSON merge patch that leads from `before` to `after`, which resends a changed list whole. */
function patchLike(live: JsonObject, before: JsonObject, after: JsonObject): JsonObject {
  const result = { ...live };
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [old, wanted] = [valueAt(before, key), valueAt(after, key)];
    if (isEqual(old, wanted)) continue;
    if (wanted === undefined) delete result[key];
    else setEntry(result, key, isObject(wanted) ? patchLike(objectAt(live, key), objectAt(old), wanted) : wanted);
  }
  return result;
}
