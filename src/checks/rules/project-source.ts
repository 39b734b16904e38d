import { sourcesOf } from "../../argocd/application.ts";
import { matchesGlob } from "../../argocd/glob.ts";
import { matchesNamespaceList, permitsSource } from "../../argocd/permissions.ts";
import { type Membership, membershipOf } from "../../argocd/project-membership.ts";
import { repositoryIdentity } from "../../argocd/repository-url.ts";
import type { App } from "../../model/fleet.ts";
import { type FieldPath, listAt, stringAt, stringsIn } from "../../support/json.ts";
import { hasPlaceholder } from "../project/placeholder.ts";
import type { Observation, Rule } from "../rule.ts";

/** The project does not permit one of an Application's repositories, or the namespace that the Application is in. */
export const rule: Rule = {
  inspect(app) {
    const membership = membershipOf(app);
    const refused = membership ? [...refusedNamespace(app, membership), ...refusedRepositories(app, membership)] : [];
    return refused.length > 0 ? refused : childWithoutNamespace(app);
  },
};

/** A child with no namespace lands in its parent's destination, where Argo CD does not look unless it is told to. */
function childWithoutNamespace(app: App): Observation[] {
  const { definition, namespace, instance } = app;
  const { parent, object } = definition;
  const { settings } = instance;
  if (parent.type !== "application" || stringAt(object, "metadata", "namespace") || app.foreign) return [];
  const watched = (settings.parameters["application.namespaces"] ?? "").split(",").map((entry) => entry.trim());
  // Projects there are the sign of another Argo CD.
  const hasProjects = instance.projects.some((project) => project.namespace === namespace);
  if (hasProjects || matchesNamespaceList([settings.namespace, parent.namespace, ...watched], namespace)) return [];
  return [
    {
      rule: "project-source",
      severity: "warning",
      message: `This Application has no namespace, so it lands in ${namespace}, its parent's destination. Unless an Argo CD watches that namespace, nothing will sync it. Set metadata.namespace to ${settings.namespace}.`,
      identity: "no namespace",
      owner: app,
      subject: { definition, path: ["metadata", "name"] },
    },
  ];
}

function refusedRepositories(app: App, membership: Membership): Observation[] {
  const { name, project, severity, caveat } = membership;
  const sources = [
    ...sourcesOf(app.manifest),
    { source: app.manifest.spec.sourceHydrator?.syncSource, specPath: ["spec", "sourceHydrator", "syncSource"] },
  ];
  const refused = new Map<string, FieldPath>();
  for (const { source, specPath } of sources) {
    const url = source?.repoURL;
    if (url && !refused.has(url) && !hasPlaceholder(url) && !permitsSource(project, url)) refused.set(url, specPath);
  }
  return [...refused].map(([url, specPath]) => ({
    rule: "project-source",
    severity,
    message: `The project "${name}" does not permit the repository ${withoutPassword(url)}, so Argo CD will not sync this Application. ${remedyFor(url, membership)}${caveat}`,
    identity: `${name} ${url}`,
    owner: app,
    subject: { definition: app.definition, path: [...specPath, "repoURL"] },
  }));
}

function remedyFor(url: string, { project }: Membership): string {
  const entries = stringsIn(listAt(project, "spec", "sourceRepos"));
  const denial = entries.find(
    (entry) => entry.startsWith("!") && !permitsSource({ spec: { sourceRepos: [entry] } }, url),
  );
  if (denial) return `Its sourceRepos deny it with ${withoutPassword(denial)}.`;
  const near = entries.find((entry) => matchesGlob(repositoryIdentity(entry), repositoryIdentity(url)));
  if (!near) return "Add it to the project's sourceRepos.";
  return `Its sourceRepos have ${withoutPassword(near)}, but there * stops at a slash, and SSH and HTTPS are different repositories. Add this spelling.`;
}

function withoutPassword(url: string): string {
  return url.replace(/^(!?https?:\/\/)[^/]*@/i, "$1***@");
}

function refusedNamespace(app: App, { name, project }: Membership): Observation[] {
  const { settings } = app.instance;
  const permitted = stringsIn(listAt(project, "spec", "sourceNamespaces"));
  if (app.namespace === settings.namespace || matchesNamespaceList(permitted, app.namespace)) return [];
  // Every Argo CD has a default project, so its name alone does not show that the Application is meant for this one.
  if (name === "default" && permitted.length === 0 && !settings.parameters["application.namespaces"]) return [];
  return [
    {
      rule: "project-source",
      severity: "error",
      message: `An Application in the namespace ${app.namespace} is not permitted to use the project "${name}", so Argo CD will not sync it. Add the namespace to the project's sourceNamespaces.`,
      identity: `${name} sourceNamespaces`,
      owner: app,
      subject: { definition: app.definition, path: ["metadata", "namespace"] },
    },
  ];
}
