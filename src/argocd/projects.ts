import { matchesSelector } from "../kubernetes/selector.ts";
import type { App, Definition, Instance } from "../model/fleet.ts";
import { asFault } from "../support/errors.ts";
import {
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  stringAt,
  stringsAt,
  stringsIn,
  valueAt,
} from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { normalizeServer } from "./clusters.ts";
import { matchesArgoGlob } from "./glob.ts";
import { yamlSetting } from "./settings.ts";

// Mirrors Argo CD v3.5.1: util/argo/argo.go, pkg/apis/application/v1alpha1/types.go.

/** What a project needs of its instance. */
export type ProjectScope = Pick<Instance, "settings" | "projects" | "clusters" | "repositories">;

export interface SyncWindow {
  readonly kind: "allow" | "deny";
  readonly schedule: string;
  readonly duration: string;
  readonly timeZone: string | undefined;
  /** A manual sync is possible even while the window blocks. */
  readonly manualSync: boolean;
}

/** The lists that a project inherits from its global projects. */
const INHERITED = [
  "sourceRepos",
  "destinations",
  "clusterResourceWhitelist",
  "clusterResourceBlacklist",
  "namespaceResourceWhitelist",
  "namespaceResourceBlacklist",
  "syncWindows",
];

const definitions = new WeakMap<ProjectScope["projects"], Map<string, Definition>>();
const effective = new WeakMap<ProjectScope, Map<string, JsonObject | undefined>>();

/** The AppProject with its scoped repositories and clusters and its global projects merged in; undefined if not in git. */
export function effectiveProject(name: string, instance: ProjectScope): JsonObject | undefined {
  const known = memoize(effective, instance, () => new Map<string, JsonObject | undefined>());
  return memoize(known, name, () => {
    const project = projectDefinition(name, instance)?.object;
    if (!project) return undefined;
    const additions = [scopedEntries(name, instance), ...globalProjectsOf(project, instance).specs];
    const spec = { ...objectAt(project, "spec") };
    for (const key of INHERITED) {
      // An absent list must stay absent, since it does not mean the same as an empty one.
      const added = additions.flatMap((addition) => listAt(addition, key));
      if (added.length > 0) spec[key] = [...listAt(spec, key), ...added];
    }
    return { ...project, spec };
  });
}

/** Argo CD reads projects from its own namespace only. Of two definitions, the last is applied. */
export function projectDefinition(name: string, { projects, settings }: ProjectScope): Definition | undefined {
  return memoize(definitions, projects, () => {
    const own = projects.filter((project) => project.namespace === settings.namespace);
    return new Map(own.map((project) => [project.name, project]));
  }).get(name);
}

/** The windows of an Application's project that apply to it. */
export function syncWindowsOf(app: App): SyncWindow[] {
  const { project, destination } = app.manifest.spec;
  const subjects = {
    applications: [app.name],
    namespaces: [destination.namespace ?? ""],
    clusters: [destination.server, destination.name].filter((value) => value !== undefined),
  };
  const applies = (window: JsonObject): boolean => {
    const verdicts = Object.entries(subjects)
      .filter(([key]) => listAt(window, key).length > 0)
      .map(([key, values]) =>
        stringsIn(listAt(window, key)).some((glob) => values.some((v) => matchesArgoGlob(glob, v))),
      );
    return verdicts.includes(true) && !(window.andOperator === true && verdicts.includes(false));
  };
  return listAt(effectiveProject(project, app.instance), "spec", "syncWindows")
    .filter(isObject)
    .filter(applies)
    .map((window) => ({
      kind: window.kind === "deny" ? "deny" : "allow",
      schedule: stringAt(window, "schedule") ?? "",
      duration: stringAt(window, "duration") ?? "",
      timeZone: stringAt(window, "timeZone"),
      manualSync: window.manualSync === true,
    }));
}

function scopedEntries(name: string, { repositories, clusters }: ProjectScope): JsonObject {
  return {
    sourceRepos: repositories.filter(({ project }) => project === name).map(({ url }) => url),
    destinations: clusters
      .filter(({ project }) => project === name)
      .flatMap(({ server, namespaces }) =>
        (namespaces?.length ? namespaces : ["*"]).map((namespace) => ({ server: normalizeServer(server), namespace })),
      ),
  };
}

/** The specs that a project inherits, and the name of a global project that it should inherit but git lacks. */
export function globalProjectsOf(project: JsonObject, instance: ProjectScope): { specs: Json[]; missing?: string } {
  const specs: Json[] = [];
  try {
    for (const entry of listAt(yamlSetting(instance.settings, "globalProjects"))) {
      const name = stringAt(entry, "projectName") ?? "";
      if (name === valueAt(project, "metadata", "name")) continue;
      if (!matchesSelector(objectAt(entry, "labelSelector"), stringsAt(project, "metadata", "labels"))) continue;
      const global = projectDefinition(name, instance);
      // Argo CD gives up on the rest of the list at the first project that is missing.
      if (!global) return { specs, missing: name };
      specs.push(objectAt(global.object, "spec"));
    }
  } catch (error) {
    // Argo CD only logs a setting that it cannot read.
    asFault(error);
  }
  return { specs };
}
