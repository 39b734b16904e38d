import { syncWindowsOf } from "../argocd/projects.ts";
import { isAutomated } from "../argocd/sync-options.ts";
import { podTemplateOf } from "../kubernetes/pod-spec.ts";
import type { Effect, Fate, Sync } from "../model/application-change.ts";
import type { App, Resource } from "../model/fleet.ts";
import { survives } from "../queries/plan.ts";
import { isEqual, type JsonObject, stringAt, valueAt } from "../support/json.ts";
import { widenedAccess } from "./access.ts";
import { differs, type ObjectPair } from "./pairing.ts";

export const ROLLING_KINDS = new Set(["Deployment", "StatefulSet", "DaemonSet", "Rollout", "DeploymentConfig"]);
const SYNC_PHASES = ["PreSync", "Sync", "PostSync"];

/** What syncing one object brings about. */
export function effectsOf({ before, after }: ObjectPair, fate: Fate | undefined): Effect[] {
  if (!after) return survives({ fate }) ? [{ type: "left-running" }] : [];
  if (after.hooks.includes("Skip")) return [];
  const detail = widenedAccess(before?.object, after.object);
  if (detail) return [{ type: "access", detail }];
  if (before?.name !== after.name && isStartedJob(after)) return [{ type: "job" }];
  if (!before) return [];
  if (isStopped(after.object)) return isStopped(before.object) ? [] : [{ type: "zero-replicas" }];
  return restarts(before.object, after.object) ? [{ type: "restart" }] : [];
}

/** How the changes among an Application's objects reach the cluster. */
export function syncOf(app: App, pairs: readonly ObjectPair[]): Sync {
  const resources = pairs.flatMap(({ after }) => after ?? []);
  const onlyHooks = pairs
    .filter(differs)
    .every(({ before, after }) => [before, after].every((side) => !side || side.hooks.length > 0));
  const automatic = onlyHooks ? "hooks-only" : "automatic";
  const ownTrigger = isAutomated(app.manifest) ? automatic : "manual";
  return {
    trigger: app.awaitsPromotion ? "promotion" : ownTrigger,
    windows: syncWindowsOf(app).map(({ kind, schedule, duration, timeZone }) =>
      [kind, schedule, "for", duration, timeZone].filter(Boolean).join(" "),
    ),
    hooks: SYNC_PHASES.flatMap((phase) =>
      resources.filter(({ hooks }) => hooks.includes(phase)).map(({ kind, name }) => ({ phase, kind, name })),
    ),
  };
}

/** A Job runs once, when it is created. Hooks are told by `syncOf`. */
function isStartedJob({ group, kind, hooks, object }: Resource): boolean {
  return group === "batch" && kind === "Job" && hooks.length === 0 && valueAt(object, "spec", "suspend") !== true;
}

function isStopped(object: JsonObject): boolean {
  return valueAt(object, "spec", "replicas") === 0;
}

function restarts(before: JsonObject, after: JsonObject): boolean {
  const isHeld =
    valueAt(after, "spec", "paused") === true || stringAt(after, "spec", "updateStrategy", "type") === "OnDelete";
  if (isHeld || isStopped(before) || !ROLLING_KINDS.has(stringAt(after, "kind") ?? "")) return false;
  return !isEqual(podTemplateOf(before)?.template, podTemplateOf(after)?.template);
}
