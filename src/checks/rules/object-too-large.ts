import { instanceName } from "../../argocd/application.ts";
import { isTracked, trackingLabel, trackingMethod } from "../../argocd/tracking.ts";
import {
  appliedAnnotationBytes,
  MAX_ANNOTATION_BYTES,
  MAX_STORED_BYTES,
  ownAnnotationBytes,
} from "../../kubernetes/server/size.ts";
import type { App, Resource } from "../../model/fleet.ts";
import type { Severity } from "../../model/rules.ts";
import { describe } from "../../queries/describe.ts";
import { type JsonObject, objectAt, toJsonText } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { optionsOf } from "../../sync/options.ts";
import { appliedResources } from "../../sync/submissions.ts";
import type { Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

// Mirrors Argo CD v3.5.1: util/argo/resource_tracking.go.

const NEARLY = 0.98;
/** With every character escaped, and counted both in an annotation and in the copy, a shorter object still fits. */
const SURELY_SMALL = MAX_ANNOTATION_BYTES / 10;
const USE_SERVER_SIDE = "Set the sync option ServerSideApply=true, on the object or its Application";

const jsonLengths = new WeakMap<JsonObject, number>();

/** Objects too large for the way in which they are applied. */
export const rule: Rule = {
  async inspect(app) {
    return (await appliedResources(app)).flatMap((resource) => {
      const found = excessOf(app, resource);
      return found
        ? {
            ...found,
            rule: "object-too-large",
            identity: resource.id,
            owner: app,
            subject: { app, resource, path: [] },
          }
        : [];
    });
  },
};

function excessOf(app: App, resource: Resource): { severity: Severity; message: string } | undefined {
  const length = memoize(jsonLengths, resource.object, () => toJsonText(resource.object).length);
  if (length < SURELY_SMALL) return undefined;
  const object = asSubmitted(app, resource);
  const limit = `the limit is ${MAX_ANNOTATION_BYTES}`;
  const own = ownAnnotationBytes(object);
  if (own > MAX_ANNOTATION_BYTES) {
    const fact = `The API server will refuse ${describe(resource)}: its annotations total ${own} bytes, and ${limit}`;
    return { severity: "error", message: sentences(fact, "Move the large values into a ConfigMap") };
  }
  if (optionsOf(app, resource).method !== "client-side") {
    const fact = `${describe(resource)} is over the ${MAX_STORED_BYTES} bytes that etcd takes by default, so its sync may fail`;
    return length > MAX_STORED_BYTES
      ? { severity: "warning", message: sentences(fact, "Split it, or drop its descriptions") }
      : undefined;
  }
  const bytes = appliedAnnotationBytes(object);
  if (bytes <= MAX_ANNOTATION_BYTES * NEARLY) return undefined;
  const isOver = bytes > MAX_ANNOTATION_BYTES;
  const lead = isOver
    ? `The API server will refuse ${describe(resource)}`
    : `${describe(resource)} is nearly too large`;
  const fact = `${lead}: client-side apply copies it into its annotations, which makes them ${bytes} bytes, and ${limit}`;
  return { severity: isOver ? "error" : "warning", message: sentences(fact, USE_SERVER_SIDE) };
}

/** With the namespace and the tracking marks that Argo CD adds, which count too. */
function asSubmitted({ manifest, instance: { settings } }: App, resource: Resource): JsonObject {
  const { object, group, kind, namespace, name } = resource;
  const metadata: JsonObject = { ...objectAt(object, "metadata"), namespace: namespace || undefined };
  const label = trackingLabel(manifest, settings);
  if (isTracked(resource) && label) metadata.labels = { ...objectAt(metadata, "labels"), [label.key]: label.value };
  if (isTracked(resource) && trackingMethod(settings) !== "label") {
    const id = `${instanceName(manifest, settings)}:${group}/${kind}:${namespace || manifest.spec.destination.namespace}/${name}`;
    metadata.annotations = { ...objectAt(metadata, "annotations"), "argocd.argoproj.io/tracking-id": id };
  }
  return { ...object, metadata };
}
