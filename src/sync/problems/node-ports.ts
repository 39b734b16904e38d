import { isAutomated, prunesAutomatically, syncOption } from "../../argocd/sync-options.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { type FieldPath, listAt, stringAt, valueAt } from "../../support/json.ts";
import { isSynced } from "../cluster/live.ts";
import { type Indexer, indexOfApp, searchApps, wholeCluster } from "../cluster/search.ts";
import { optionsOf } from "../options.ts";
import { type InChange, kindKey } from "../submissions.ts";
import type { SyncProblem } from "./problem.ts";

// A node port belongs to one Service in the whole cluster, whatever its protocol.

interface PortUse {
  readonly service: Resource;
  readonly path: FieldPath;
}

const BY_NODE_PORT: Indexer<PortUse> = (resources) =>
  resources
    .filter((resource) => kindKey(resource) === "/Service" && isSynced(resource))
    .filter(({ object }) => ["NodePort", "LoadBalancer"].includes(stringAt(object, "spec", "type") ?? ""))
    .flatMap((service) => {
      const paths = listAt(service.object, "spec", "ports").map((_, index) => ["spec", "ports", index, "nodePort"]);
      return [...paths, ["spec", "healthCheckNodePort"]].flatMap((path) => {
        const port = valueAt(service.object, ...path);
        return typeof port === "number" && port > 0 ? [[String(port), { service, path }] as const] : [];
      });
    });

/** The Services that ask for a node port which another holds. Across a change, only those that did not have it before. */
export async function takenNodePorts(app: App, { change }: InChange): Promise<SyncProblem[]> {
  const own = await indexOfApp(app, BY_NODE_PORT);
  const base = pairOf(app, change)?.base;
  const earlier =
    own.size > 0 && base?.cluster.id === app.cluster.id ? await indexOfApp(base, BY_NODE_PORT) : undefined;
  const problems: SyncProblem[] = [];
  for (const [port, uses] of own) {
    const before = (earlier?.get(port) ?? []).map(({ service }) => service);
    for (const { service, path } of uses.filter((owner) => !before.some(({ id }) => id === owner.service.id))) {
      const hits = await searchApps(wholeCluster(app.instance, app.cluster.id), app, {
        indexer: BY_NODE_PORT,
        key: port,
        terms: ["nodePort"],
      });
      const duplicate = [...uses, ...hits.map(({ value }) => value)].find(
        (other) => other.service.id !== service.id,
      )?.service;
      const rendered = byId((await resourcesOf(app)) ?? []);
      const unpruned = before.find((old) => !rendered.has(old.id) && !isPrunedFirst(old, app));
      const owner = duplicate ?? unpruned;
      if (!owner) continue;
      const fact = duplicate ? "has it too" : "still holds it, unless it is pruned first";
      problems.push({
        outcome: "fails",
        // A sync by hand may well prune.
        certain: duplicate !== undefined || isAutomated(app.manifest),
        app,
        resource: service,
        path,
        key: `node port ${port}`,
        cause: `The API server will refuse the node port ${port} of ${describe(service)}: ${describe(owner)} ${fact}`,
        remedy: "Choose another port, or leave it out to be given a free one",
      });
    }
  }
  return problems;
}

/** Within a wave, Argo CD prunes before it applies. */
function isPrunedFirst(service: Resource, app: App): boolean {
  return (
    prunesAutomatically(app.manifest) &&
    optionsOf(app, service).prune === "yes" &&
    syncOption("PruneLast", app.manifest, service.object) !== "true"
  );
}
