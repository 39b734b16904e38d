import { isUnusualNodePort } from "../../kubernetes/server/node-ports.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { pairOf } from "../../queries/change.ts";
import { listAt, valueAt } from "../../support/json.ts";
import { type Indexer, indexOfApp, searchApps, wholeCluster } from "../../sync/cluster/search.ts";
import type { RuleContext } from "../rule.ts";

const KEY = "unusual";
const WITH_UNUSUAL_PORTS: Indexer<Resource> = (resources) =>
  resources.filter(hasUnusualNodePort).map((service) => [KEY, service]);

export function hasUnusualNodePort({ group, kind, object }: Resource): boolean {
  if (group !== "" || kind !== "Service") return false;
  const ports = listAt(object, "spec", "ports").map((port) => valueAt(port, "nodePort"));
  return [...ports, valueAt(object, "spec", "healthCheckNodePort")].some(isUnusualNodePort);
}

/** The range is a flag of the API server, which git does not hold. A port outside it at base shows that it was changed. */
export async function hasOwnNodePortRange(app: App, { change }: Pick<RuleContext, "change">): Promise<boolean> {
  if (!change) return false;
  const before = pairOf(app, change)?.base;
  if (before?.cluster.id === app.cluster.id && (await indexOfApp(before, WITH_UNUSUAL_PORTS)).has(KEY)) return true;
  const query = { indexer: WITH_UNUSUAL_PORTS, key: KEY, terms: ["nodePort"] };
  return (await searchApps(wholeCluster(change.base, app.cluster.id), app, query)).length > 0;
}
