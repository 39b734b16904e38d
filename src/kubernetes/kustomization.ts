// Which fields of a kustomization name other files, and how kustomize reads them.
// Mirrors kustomize v5.8.1: api/types/kustomization.go.

import { type FieldPath, isObject, type Json, type JsonObject, listAt, stringAt, valueAt } from "../support/json.ts";
import { groupBy, memoize } from "../support/memo.ts";

/**
 * `resource`: a file or a folder. `source`: a file, perhaps after `key=`. `patch`: a file, or the patch itself.
 * `config`: a file or a folder of plugin configurations, or one inline.
 */
export type Role = "resource" | "component" | "file" | "source" | "patch" | "config";

/** A string in a kustomization, or in a plugin's configuration, that names something to read. */
export interface Reference {
  readonly role: Role;
  readonly value: string;
  readonly at: FieldPath;
}

/** The lists that bring objects into a build, in the order in which they are applied. */
export const RESOURCE_FIELDS = ["bases", "resources", "components"] as const;
/** The lists of patches, in the order in which they are applied. */
export const PATCH_FIELDS = ["patchesStrategicMerge", "patches", "patchesJson6902"] as const;

/** Paths of fields, with `*` for each item of a list. */
type Fields = Readonly<Record<string, Role>>;

const GENERATOR: Fields = { "files.*": "source", "envs.*": "file", env: "file" };
const within = (prefix: string, fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).map(([path, role]) => [`${prefix}.${path}`, role]));

const KUSTOMIZATION: Fields = {
  "resources.*": "resource",
  "bases.*": "resource",
  "components.*": "component",
  "crds.*": "file",
  "configurations.*": "file",
  "openapi.path": "file",
  "patches.*.path": "file",
  "patchesJson6902.*.path": "file",
  "patchesStrategicMerge.*": "patch",
  "replacements.*.path": "file",
  ...within("configMapGenerator.*", GENERATOR),
  ...within("secretGenerator.*", GENERATOR),
  "generators.*": "config",
  "transformers.*": "config",
  "validators.*": "config",
  "helmCharts.*.valuesFile": "file",
  "helmCharts.*.additionalValuesFiles.*": "file",
  "helmChartInflationGenerator.*.values": "file",
};

/** The built-in plugins that read files. */
const PLUGINS = new Map<unknown, Fields>([
  ["ConfigMapGenerator", GENERATOR],
  ["SecretGenerator", GENERATOR],
  ["PatchTransformer", { path: "file" }],
  ["PatchJson6902Transformer", { path: "file" }],
  ["PatchStrategicMergeTransformer", { "paths.*": "patch" }],
  ["ReplacementTransformer", { "replacements.*.path": "file" }],
  ["ValueAddTransformer", { targetFilePath: "file" }],
  ["HelmChartInflationGenerator", { valuesFile: "file", "additionalValuesFiles.*": "file" }],
]);

const found = new WeakMap<JsonObject, Reference[]>();
const foldedKeys = new WeakMap<JsonObject, Map<string, string[]>>();

export function referencesInKustomization(kustomization: JsonObject): Reference[] {
  return memoize(found, kustomization, () => referencesIn(kustomization, KUSTOMIZATION));
}

export function referencesInConfig(config: JsonObject): Reference[] {
  return referencesIn(config, PLUGINS.get(config.kind) ?? {});
}

/** The values at a path. Kustomize reads field names whatever their case, so one name may stand several times. */
export function kustomizeFieldsAt(value: Json | undefined, path: string): { value: Json | undefined; at: FieldPath }[] {
  let matches = [{ value, at: [] as FieldPath }];
  for (const step of path.split(".")) {
    if (matches.length === 0) break;
    matches = matches.flatMap(({ value: parent, at }) =>
      keysOf(parent, step).map((key) => ({ value: valueAt(parent, key), at: [...at, key] })),
    );
  }
  return matches;
}

/** The paths in some of a kustomization's lists. An item is a path, or an object that has one. */
export function pathsListedIn(kustomization: Json | undefined, fields: readonly string[]): string[] {
  return fields
    .flatMap((field) => listAt(kustomization, field))
    .flatMap((item) => (typeof item === "string" ? item : (stringAt(item, "path") ?? [])));
}

/** A copy of a document with other strings in some of its references. */
export function withReplaced(document: JsonObject, replacements: ReadonlyMap<Reference, string>): JsonObject {
  const copy = structuredClone(document);
  for (const [{ at }, value] of replacements)
    (valueAt(copy, ...at.slice(0, -1)) as JsonObject)[at.at(-1) ?? ""] = value;
  return copy;
}

function referencesIn(document: JsonObject, fields: Fields): Reference[] {
  const present = Object.entries(fields).filter(([path]) => keysOf(document, path.replace(/\..*/, "")).length > 0);
  return present.flatMap(([path, role]) =>
    kustomizeFieldsAt(document, path).flatMap(({ value, at }) =>
      typeof value === "string" && value ? [{ role, value, at }] : [],
    ),
  );
}

function keysOf(parent: Json | undefined, step: string): (string | number)[] {
  if (step === "*") return Array.isArray(parent) ? [...parent.keys()] : [];
  if (!isObject(parent)) return [];
  // Lower case first, because Go's JSON decoder also takes the long s for `s` and the Kelvin sign for `k`.
  const keys = memoize(foldedKeys, parent, () =>
    groupBy(Object.keys(parent), (key) => key.toLowerCase().toUpperCase()),
  );
  return keys.get(step.toUpperCase()) ?? [];
}
