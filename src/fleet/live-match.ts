import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { App, Instance } from "../model/fleet.ts";
import { differingPaths } from "../support/fields.ts";
import { type FieldPath, isObject, type Json, type JsonObject, objectAt } from "../support/json.ts";
import type { LiveExport, LiveObject } from "./live-export.ts";

// Matches what wetdiff loads from git with an export of a running Argo CD.

/** The instance that an export is of: the one with the most equal Applications. Undefined if none shares a name with it. */
export function instanceOfExport(instances: readonly Instance[], live: LiveExport): Instance | undefined {
  const scored = instances.map((instance) => {
    const matches = matchApplications(instance, live).flatMap(({ ours, theirs }) =>
      ours && theirs ? specDifferences(ours, theirs).length : [],
    );
    return { instance, score: matches.length + matches.filter((differences) => differences === 0).length };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0]?.instance;
}

export interface LiveMatch {
  readonly ours: App | undefined;
  readonly theirs: LiveObject | undefined;
}

/** Every Application of either, by namespace and name. */
export function matchApplications(instance: Instance | undefined, live: LiveExport): LiveMatch[] {
  const keyOf = ({ namespace, name }: App | LiveObject): string => `${namespace}/${name}`;
  const ours = new Map(instance?.applications.map((app) => [keyOf(app), app]));
  const theirs = new Map(live.applications.map((app) => [keyOf(app), app]));
  return [...new Set([...theirs.keys(), ...ours.keys()])].map((key) => ({
    ours: ours.get(key),
    theirs: theirs.get(key),
  }));
}

/** Where the two differ in what decides an Application's objects and where they go. */
export function specDifferences(ours: App, theirs: LiveObject): FieldPath[] {
  const essence = (object: JsonObject): Json | undefined => {
    const { project, destination, source, sources } = objectAt(object, "spec");
    return normalized({ spec: { project, destination, source, sources } }, "");
  };
  return differingPaths(essence(ours.manifest), essence(theirs.object));
}

/** Argo CD drops empty fields when it writes an Application back, and a repository has several spellings. */
function normalized(value: Json | undefined, key: string): Json | undefined {
  if (key === "repoURL" && typeof value === "string") return repositoryIdentity(value);
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => normalized(item, "") ?? null) : undefined;
  if (!isObject(value)) return value === "" || value === false || value === null ? undefined : value;
  const entries = Object.entries(value)
    .map(([field, item]) => [field, field === "valuesObject" ? item : normalized(item, field)] as const)
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
