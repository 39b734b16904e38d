import type { Application } from "../model/argocd.ts";
import { isObject, type Json } from "../support/json.ts";
import { isAtLeast } from "./version.ts";

// Mirrors Argo CD v3.5.1: manifests/crds/application-crd.yaml.

/** The fields that each release added to an Application's spec, from manifests/crds/application-crd.yaml at its tag. */
const ADDED_IN: Readonly<Record<string, readonly string[]>> = {
  "3.0": ["source", "sources"].flatMap((source) => [
    `${source}.kustomize.ignoreMissingComponents`,
    `${source}.kustomize.labelIncludeTemplates`,
  ]),
  "3.1": ["syncPolicy.automated.enabled"],
  "3.2": ["syncPolicy.retry.refresh"],
  "3.3": ["directory", "helm", "kustomize", "plugin"].map((tool) => `sourceHydrator.drySource.${tool}`),
  "3.5": ["source.tagPrefix", "sources.tagPrefix", "sourceHydrator.syncSource.repoURL"],
};

/** The API server drops the fields that an older release's CRD does not have. */
export function withoutNewerFields(application: Application, argocdVersion: string): Application {
  const fields = Object.entries(ADDED_IN).flatMap(([release, added]) =>
    isAtLeast(argocdVersion, release) ? [] : added,
  );
  if (fields.length === 0) return application;
  const spec = fields.reduce((value, field) => without(value, field.split(".")), application.spec as Json);
  return { ...application, spec: spec as Application["spec"] };
}

/** A list on the way stands for each of its items. */
function without(value: Json, path: readonly string[]): Json {
  if (Array.isArray(value)) return value.map((item) => without(item, path));
  const [key = "", ...rest] = path;
  if (!isObject(value) || value[key] === undefined) return value;
  const { [key]: child = null, ...others } = value;
  return rest.length === 0 ? others : { ...value, [key]: without(child, rest) };
}
