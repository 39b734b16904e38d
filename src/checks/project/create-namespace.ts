import { listForbidding } from "../../argocd/permissions.ts";
import type { Membership } from "../../argocd/project-membership.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { createsNamespace, isNamespaceProvided } from "../../sync/problems/namespaces.ts";
import { instanceAtBase, type Observation, type RuleContext } from "../rule.ts";

/** `CreateNamespace=true` adds a Namespace to the sync, but only while it is absent or its metadata is managed. */
export async function refusedNamespaceCreation(
  app: App,
  { membership, resources, context }: { membership: Membership; resources: readonly Resource[]; context: RuleContext },
): Promise<Observation[]> {
  const { destination, syncPolicy } = app.manifest.spec;
  const name = destination.namespace;
  if (!name || !createsNamespace(app) || holdsNamespace(resources, name)) return [];
  const object = { group: "", kind: "Namespace", name, isClusterScoped: true };
  const list = listForbidding(membership.project, object, app.instance.settings);
  if (!list) return [];

  const isManaged = syncPolicy?.managedNamespaceMetadata !== undefined;
  if (!isManaged && (await isNamespaceProvided(name, app))) return [];
  // The namespace exists if the base deploys to it without asking for it.
  const earlier = instanceAtBase(context)?.applicationsOn(app.cluster.id, name) ?? [];
  if (!isManaged && earlier.some((other) => !createsNamespace(other))) return [];
  const isCertain = isManaged || (context.change !== undefined && earlier.length === 0);
  const effect = isCertain ? "the sync will fail" : `the sync fails unless ${name} already exists`;
  return [
    {
      rule: "project-resource",
      severity: isCertain ? membership.severity : "warning",
      message: `CreateNamespace=true needs the kind Namespace, which the project "${membership.name}" does not permit, so ${effect}. Permit it in ${list}, or create the namespace elsewhere.${membership.caveat}`,
      identity: `${membership.name} CreateNamespace ${name}`,
      owner: app,
      subject: {
        definition: app.definition,
        path: ["spec", "syncPolicy", "syncOptions", syncPolicy?.syncOptions?.indexOf("CreateNamespace=true") ?? 0],
      },
    },
  ];
}

function holdsNamespace(resources: readonly Resource[], name: string): boolean {
  return resources.some((resource) => resource.group === "" && resource.kind === "Namespace" && resource.name === name);
}
