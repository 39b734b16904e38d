import { isCrd } from "../kubernetes/identity.ts";
import type { Application, Settings } from "../model/argocd.ts";
import type { Resource } from "../model/fleet.ts";
import { RefusedError } from "../support/errors.ts";
import { isObject, valueAt } from "../support/json.ts";
import { instanceName } from "./application.ts";
import { isAtLeast } from "./version.ts";

// Mirrors Argo CD v3.5.1: util/argo/resource_tracking.go, util/kube/kube.go.

export type TrackingMethod = "annotation" | "label" | "annotation+label";

export const MAX_LABEL_LENGTH = 63;

export function trackingMethod(settings: Settings): TrackingMethod {
  const method = settings.values["application.resourceTrackingMethod"];
  if (method === "annotation" || method === "label" || method === "annotation+label") return method;
  return isAtLeast(settings.version, "3.0") ? "annotation" : "label";
}

/** The label that Argo CD stamps on an Application's objects; undefined when it tracks by annotation alone. */
export function trackingLabel(
  application: Application,
  settings: Settings,
): { key: string; value: string } | undefined {
  const method = trackingMethod(settings);
  if (method === "annotation") return undefined;
  const key = settings.values["application.instanceLabelKey"] || "app.kubernetes.io/instance";
  const name = instanceName(application, settings);
  // The label may be cut only where the annotation holds the whole name.
  if (method === "label" || name.length <= MAX_LABEL_LENGTH) return { key, value: name };
  return { key, value: name.slice(0, MAX_LABEL_LENGTH).replace(/[^a-z0-9]+$/i, "") };
}

/** Argo CD puts its tracking label or annotation on every object but CRDs. */
export function isTracked(resource: Pick<Resource, "group" | "kind">): boolean {
  return !isCrd(resource);
}

/** Throws if the labels or annotations used for tracking are not all strings, which fails the whole Application. */
export function assertTrackable(resource: Resource, method: TrackingMethod): void {
  if (!isTracked(resource)) return;
  for (const field of method.split("+").map((name) => `${name}s`)) {
    const map = valueAt(resource.object, "metadata", field) ?? {};
    const badKey = isObject(map) ? Object.keys(map).find((key) => typeof map[key] !== "string") : undefined;
    if (isObject(map) && badKey === undefined) continue;
    const cause =
      badKey === undefined
        ? `metadata.${field} is not a map`
        : `the value of ${badKey} in metadata.${field} is not a string. Put it in quotes`;
    throw new RefusedError(`Argo CD cannot set its tracking ${field} on ${resource.kind}/${resource.name}: ${cause}.`, {
      file: resource.file,
      line: resource.line,
    });
  }
}
