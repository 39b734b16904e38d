import type { Application, ApplicationSource, ApplicationSpec, Metadata, Settings } from "../model/argocd.ts";
import { RefusedError } from "../support/errors.ts";
import type { FieldPath, JsonObject } from "../support/json.ts";
import { APPLICATION_SHAPE } from "./application-shape.ts";
import { conform, isZero } from "./shape.ts";

// Mirrors Argo CD v3.5.1: util/argo/argo.go, pkg/apis/application/v1alpha1/types.go.

export const ARGO_API_VERSION = "argoproj.io/v1alpha1";
export const RESOURCES_FINALIZER = "resources-finalizer.argocd.argoproj.io";

const ARGO_KINDS = ["Application", "ApplicationSet", "AppProject"] as const;
export type ArgoKind = (typeof ARGO_KINDS)[number];

/** A `kustomize` block that holds nothing but these counts as empty. */
const KUSTOMIZE_SWITCHES = new Set([
  "forceCommonLabels",
  "forceCommonAnnotations",
  "commonAnnotationsEnvsubst",
  "labelWithoutSelector",
  "labelIncludeTemplates",
]);

/** The Application as Argo CD holds it: type-checked, without unknown or empty fields, and normalised. */
export function decodeApplication(object: JsonObject, defaultNamespace: string): Application {
  const { metadata, spec = {} } = conform(object, APPLICATION_SHAPE) as {
    metadata?: Partial<Metadata>;
    spec?: Partial<ApplicationSpec>;
  };
  if (!metadata?.name) throw new RefusedError("An Application needs a metadata.name.");
  if (isZero(spec.syncPolicy)) delete spec.syncPolicy;
  // Argo CD means to normalise `sources` too, but does it to copies.
  if (spec.source && !spec.sources) dropEmptyTools(spec.source);
  return {
    apiVersion: ARGO_API_VERSION,
    kind: "Application",
    metadata: { ...metadata, name: metadata.name, namespace: metadata.namespace ?? defaultNamespace },
    spec: { ...spec, project: spec.project ?? "default", destination: spec.destination ?? {} },
  };
}

/** What is rendered for an Application: the hydrator's dry source, else `sources`, else `source`. */
export function sourcesOf(application: Application): { source: ApplicationSource; specPath: FieldPath }[] {
  const { source, sources, sourceHydrator } = application.spec;
  if (sourceHydrator) {
    return [{ source: sourceHydrator.drySource ?? {}, specPath: ["spec", "sourceHydrator", "drySource"] }];
  }
  if (sources?.length) return sources.map((item, index) => ({ source: item, specPath: ["spec", "sources", index] }));
  return source ? [{ source, specPath: ["spec", "source"] }] : [];
}

/** The name by which Argo CD tracks an Application's objects. */
export function instanceName(application: Application, settings: Settings): string {
  const { name, namespace } = application.metadata;
  return namespace === settings.namespace ? name : `${namespace}_${name}`;
}

/** Which of Argo CD's kinds an object is, if any. The group counts, since others have a kind `Application` too. */
export function argoKindOf(object: JsonObject): ArgoKind | undefined {
  const { apiVersion, kind } = object;
  if (typeof apiVersion !== "string" || !apiVersion.startsWith("argoproj.io/")) return undefined;
  return ARGO_KINDS.find((candidate) => candidate === kind);
}

function dropEmptyTools(source: ApplicationSource): void {
  if (isZero(source.helm)) delete source.helm;
  if (Object.keys(source.kustomize ?? {}).every((key) => KUSTOMIZE_SWITCHES.has(key))) delete source.kustomize;
  if (source.directory && isZero(source.directory.jsonnet)) delete source.directory.jsonnet;
  if (isZero(source.directory)) delete source.directory;
}
