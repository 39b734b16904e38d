import { syncOption } from "../../argocd/sync-options.ts";
import { isBuiltInClusterScoped } from "../../kubernetes/identity.ts";
import type { App, Change, Instance, Resource } from "../../model/fleet.ts";
import { pairOf, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { stringAt } from "../../support/json.ts";
import { groupBy, memoize } from "../../support/memo.ts";
import { isSynced } from "../cluster/live.ts";
import { type Indexer, indexOfApp, searchApps, searchTermsForManifest, wholeCluster } from "../cluster/search.ts";
import { kindKey, ownDefinition } from "../submissions.ts";
import type { SyncProblem } from "./problem.ts";

// Whether the namespaces that a sync needs will be there.

const BUILT_IN = /^(default|kube-(system|public|node-lease)|openshift(-.*)?)$/;
const MAKERS = new Set([
  "/Namespace",
  "project.openshift.io/Project",
  "project.openshift.io/ProjectRequest",
  "hnc.x-k8s.io/SubnamespaceAnchor",
]);

const MADE: Indexer<Resource> = (resources) =>
  resources
    .filter((resource) => MAKERS.has(kindKey(resource)) && isSynced(resource))
    .map((maker) => [maker.name, maker]);
const MADE_OR_USED: Indexer<Resource> = (resources) => [
  ...MADE(resources),
  ...resources.map((resource) => [resource.namespace, resource] as const),
];

const rootNamespaces = new WeakMap<Instance, Promise<Set<string | undefined>>>();

export function createsNamespace(app: App): boolean {
  return syncOption("CreateNamespace", app.manifest) === "true";
}

/** Whether every cluster has it, or a root or some Application of this side renders it. */
export async function isNamespaceProvided(name: string, app: App): Promise<boolean> {
  const { instance } = app;
  if (BUILT_IN.test(name) || (await indexOfApp(app, MADE)).has(name)) return true;
  return (await namespacesOfRoots(instance)).has(name) || anyRenders(instance, app, MADE, name);
}

/** A root often has each Application's Namespace beside it. */
function namespacesOfRoots(instance: Instance): Promise<Set<string | undefined>> {
  return memoize(rootNamespaces, instance, async () => {
    const rendered = await Promise.all(
      instance.roots.map(async (root) => (root.fault ? [] : root.preparation.render())),
    );
    const namespaces = rendered.flat().filter(({ object }) => object.kind === "Namespace");
    return new Set(namespaces.map(({ object }) => stringAt(object, "metadata", "name")));
  });
}

/** Objects that go to a namespace which the base does not use, and which nothing in git creates. One for each namespace. */
export async function missingNamespaces(app: App, change: Change): Promise<SyncProblem[]> {
  const { base } = change;
  const earlier = pairOf(app, change)?.base;
  const used = earlier?.cluster.id === app.cluster.id ? await indexOfApp(earlier, MADE_OR_USED) : undefined;

  const { destination, syncPolicy } = app.manifest.spec;
  const placed = ((await resourcesOf(app)) ?? []).filter(
    (resource) => resource.namespace && !used?.has(resource.namespace) && isSynced(resource),
  );
  const found = [...groupBy(placed, ({ namespace }) => namespace)].map(
    async ([name, resources]): Promise<SyncProblem[]> => {
      const isDestination = name === destination.namespace;
      if ((isDestination && createsNamespace(app)) || name === app.instance.settings.namespace) return [];
      // An Application that is unknown, or has no result, may render the Namespace.
      if (app.instance.sets.some(({ gaps }) => gaps.length > 0)) return [];
      const mayCreate = (other: App): boolean => createsNamespace(other) || other.preparation.fault !== undefined;
      if (app.instance.applicationsOn(app.cluster.id, name).some(mayCreate)) return [];
      // A cluster that is new to git has been set up in some other way.
      if (base.applicationsOn(app.cluster.id, name).length > 0 || base.applicationsOn(app.cluster.id).length === 0)
        return [];
      const resource = await firstNamespaced(resources, app);
      if (!resource || (await isNamespaceProvided(name, app))) return [];
      if (await anyRenders(base, app, MADE_OR_USED, name)) return [];

      const typo = syncPolicy?.syncOptions?.find((option) => /^\s*create.?n\w+\s*[=:]\s*true/i.test(option));
      const option = typo
        ? `Correct the sync option ${JSON.stringify(typo)} to CreateNamespace=true`
        : "Add the sync option CreateNamespace=true";
      return [
        {
          outcome: "fails",
          certain: false,
          app,
          ...(isDestination
            ? { path: ["spec", "destination", "namespace"] }
            : { resource, path: ["metadata", "namespace"] }),
          key: `namespace ${name}`,
          cause: `${describe(resource)} needs the namespace ${name}, which is new and which nothing in git creates. Unless it exists already, the sync fails`,
          remedy: isDestination
            ? option
            : "Add a Namespace object: CreateNamespace=true creates only the destination's",
        },
      ];
    },
  );
  return (await Promise.all(found)).flat();
}

async function anyRenders(instance: Instance, self: App, indexer: Indexer<Resource>, name: string): Promise<boolean> {
  const query = { indexer, key: name, terms: searchTermsForManifest({ namespace: "", kind: "", name }) };
  return (await searchApps(wholeCluster(instance, self.cluster.id), self, query)).length > 0;
}

/** A kind whose CRD is elsewhere is given the destination's namespace, but may be cluster-scoped. */
async function firstNamespaced(resources: readonly Resource[], app: App): Promise<Resource | undefined> {
  for (const resource of resources) {
    if (isBuiltInClusterScoped(resource.group, resource.kind) === false) return resource;
    if (stringAt((await ownDefinition(app, resource))?.object, "spec", "scope") === "Namespaced") return resource;
  }
  return undefined;
}
