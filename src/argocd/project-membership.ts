import type { App, Definition } from "../model/fleet.ts";
import type { Severity } from "../model/rules.ts";
import type { JsonObject } from "../support/json.ts";
import { IN_CLUSTER, normalizeServer } from "./clusters.ts";
import { matchesNamespaceList, type ResolvedDestination } from "./permissions.ts";
import { effectiveProject, globalProjectsOf, projectDefinition } from "./projects.ts";

/** The project that governs an Application, as far as git tells. */
export interface Membership {
  readonly name: string;
  /** The AppProject, merged with the global projects that it inherits from. */
  readonly project: JsonObject;
  /** The severity of a violation. Only a warning if a global project outside git may permit it. */
  readonly severity: Severity;
  /** To end a message with: empty, or why the breach is not certain. */
  readonly caveat: string;
}

/** Undefined when the project is not in git, or when the two may belong to different Argo CDs. */
export function membershipOf(app: App): Membership | undefined {
  const name = app.manifest.spec.project;
  const definition = projectDefinition(name, app.instance);
  const project = effectiveProject(name, app.instance);
  if (
    !definition ||
    !project ||
    app.foreign ||
    isForAnotherNamespace(app) ||
    hostClusterOf(definition) !== hostClusterOf(app.definition)
  )
    return undefined;
  const { missing } = globalProjectsOf(project, app.instance);
  if (missing === undefined) return { name, project, severity: "error", caveat: "" };
  return {
    name,
    project,
    severity: "warning",
    caveat: ` Its global project "${missing}" is not in git, and may permit this.`,
  };
}

/** Whether it is sent to another cluster or namespace, where another Argo CD with other projects and clusters may run. */
export function mayBelongElsewhere(app: App): boolean {
  return hostClusterOf(app.definition) !== undefined || isForAnotherNamespace(app);
}

/** Where an Application deploys, as a project sees it. */
export function resolvedDestinationOf(app: App): ResolvedDestination {
  const { destination } = app.manifest.spec;
  const { name, server } = app.cluster.known ?? destination;
  return {
    name: name || undefined,
    server: server ? normalizeServer(server) : undefined,
    namespace: destination.namespace ?? "",
  };
}

function isForAnotherNamespace({ namespace, instance }: App): boolean {
  if (namespace === instance.settings.namespace) return false;
  const watched = instance.settings.parameters["application.namespaces"];
  if (watched)
    return !matchesNamespaceList(
      watched.split(",").map((entry) => entry.trim()),
      namespace,
    );
  // An Argo CD keeps its projects beside itself.
  return instance.projects.some((project) => project.namespace === namespace);
}

/** The id of the cluster that a definition is applied to; undefined for the one that the roots are in. */
function hostClusterOf({ parent }: Definition, seen = new Set<Definition>()): string | undefined {
  if (parent.type === "root" || seen.has(parent.definition)) return undefined;
  if (parent.type === "application" && resolvedDestinationOf(parent).server !== IN_CLUSTER.server)
    return parent.cluster.id;
  return hostClusterOf(parent.definition, seen.add(parent.definition));
}
