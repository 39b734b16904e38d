import { listForbidding } from "../../argocd/permissions.ts";
import { syncOption } from "../../argocd/sync-options.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { namingKind } from "../../model/signs.ts";
import type { Observation, RuleContext } from "../rule.ts";
import { resourcesOf } from "../../model/sides.ts";
import { instanceAtBase, type Membership } from "../../sync/membership.ts";

const IN_EVERY_CLUSTER = new Set(["default", "kube-system", "kube-public", "kube-node-lease"]);

/** `CreateNamespace=true` adds a Namespace to the sync, but only while it is absent or its metadata is managed. */
export async function refusedNamespaceCreation(
  app: App,
  { membership, resources, context }: { membership: Membership; resources: readonly Resource[]; context: RuleContext },
): Promise<Observation[]> {
  const { destination, syncPolicy } = app.manifest.spec;
  const name = destination.namespace;
  if (!name || !asksForNamespace(app) || holdsNamespace(resources, name)) return [];
  const object = { group: "", kind: "Namespace", name, isClusterScoped: true };
  const list = listForbidding(membership.project, object, app.instance.settings);
  if (!list) return [];

  const isManaged = syncPolicy?.managedNamespaceMetadata !== undefined;
  if (!isManaged && (IN_EVERY_CLUSTER.has(name) || (await isRenderedByAnother(app, name)))) return [];
  const isCertain = isManaged || isFirstToAsk(app, context);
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

function asksForNamespace(app: App): boolean {
  return syncOption("CreateNamespace", app.manifest) === "true";
}

function holdsNamespace(resources: readonly Resource[], name: string): boolean {
  return resources.some((resource) => resource.group === "" && resource.kind === "Namespace" && resource.name === name);
}

/** Whether this change is what asks for the namespace, and no other Application shows that it exists. */
function isFirstToAsk(app: App, context: RuleContext): boolean {
  if (!context.change) return false;
  const { namespace } = app.manifest.spec.destination;
  const earlier = instanceAtBase(app, context)?.applicationsOn(app.cluster.id, namespace) ?? [];
  return !earlier.some((other) => other.id !== app.id || asksForNamespace(other));
}

async function isRenderedByAnother(app: App, name: string): Promise<boolean> {
  for (const other of app.instance.applicationsOn(app.cluster.id)) {
    if (other === app || !(await other.preparation.mentions(namingKind("Namespace")))) continue;
    if (holdsNamespace((await resourcesOf(other)) ?? [], name)) return true;
  }
  return false;
}
