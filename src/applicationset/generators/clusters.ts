import { IN_CLUSTER } from "../../argocd/clusters.ts";
import { SECRET_TYPE_LABEL } from "../../argocd/secrets.ts";
import { isAtLeast } from "../../argocd/version.ts";
import { normalize, StringMap } from "../../gotemplate/index.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import type { Cluster } from "../../model/argocd.ts";
import { remember } from "../../model/memo.ts";
import type { Parameters } from "../parameters.ts";
import { assertSelector, type Selector, SELECTOR_SHAPE } from "../selector.ts";
import { noClustersGap } from "./cluster-gaps.ts";
import type { Generator } from "./generator.ts";
import { addValues, VALUES_FIELD, type WithValues } from "./values.ts";

/** Hundreds of sets use the same few selectors. */
const selections = new WeakMap<readonly Cluster[], Map<string, readonly Cluster[]>>();

export const clusters: Generator<WithValues & { selector?: Selector; flatList?: boolean }> = {
  fields: { selector: SELECTOR_SHAPE, flatList: "boolean", ...VALUES_FIELD },

  generate(spec, path, context) {
    const { selector = {} } = spec;
    const { templating, settings } = context;
    const known = remember(selections, context.clusters, () => new Map<string, readonly Cluster[]>());
    const selected = remember(known, JSON.stringify(selector), () => {
      assertSelector(selector, [...path, "selector"], { anyValues: false });
      return select(context.clusters, selector);
    });
    if (context.clusters.length === 0) context.addGap(noClustersGap(selector));

    const all = selected.map((cluster) => clusterParameters(cluster, templating));
    // The controller looks for the exact URL here, and does not ask whether the local cluster is enabled.
    if (
      !selector.matchLabels &&
      !selector.matchExpressions &&
      selected.every(({ server }) => server !== IN_CLUSTER.server)
    ) {
      all.splice(isAtLeast(settings.version, "3.4") ? all.length : 0, 0, identityOf(IN_CLUSTER));
    }
    for (const parameters of all) addValues(parameters, { spec, path, templating });
    return (spec.flatList ? [{ clusters: all }] : all).map((parameters) => ({ parameters, files: [] }));
  },
};

/** Secrets that share a cluster's name count once. */
function select(all: readonly Cluster[], selector: Selector): Cluster[] {
  const marker = { [SECRET_TYPE_LABEL]: "cluster" };
  const marked = { ...selector, matchLabels: { ...selector.matchLabels, ...marker } };
  const matching = all
    .map((cluster) => ({ ...cluster, labels: { ...cluster.labels, ...marker } }))
    .filter(({ labels }) => matchesSelector(marked, labels));
  return [...new Map(matching.map((cluster) => [cluster.name, cluster])).values()];
}

function identityOf({ name, server, project = "" }: Cluster): Parameters {
  return { name, nameNormalized: normalize(name), server, project };
}

function clusterParameters(cluster: Cluster, { isGo }: { isGo: boolean }): Parameters {
  const parameters = identityOf(cluster);
  const metadata: Parameters = {};
  for (const field of ["annotations", "labels"] as const) {
    const entries = Object.entries(cluster[field]);
    if (!isGo) for (const [key, value] of entries) parameters[`metadata.${field}.${key}`] = value;
    else if (entries.length > 0) metadata[field] = new StringMap(entries);
  }
  if (isGo) parameters.metadata = metadata;
  return parameters;
}
