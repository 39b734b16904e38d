import { IN_CLUSTER } from "../../argocd/clusters.ts";
import { SECRET_TYPE_LABEL } from "../../argocd/secrets.ts";
import { isAtLeast } from "../../argocd/version.ts";
import { normalize, StringMap } from "../../gotemplate/index.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import type { Cluster } from "../../model/argocd.ts";
import { memoize } from "../../support/memo.ts";
import type { Parameters } from "../parameters.ts";
import { assertSelector, type Selector, SELECTOR_SHAPE } from "../selector.ts";
import type { Generator } from "./generator.ts";
import { addValues, VALUES_FIELD, type WithValues } from "./values.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/cluster.go, applicationset/utils/clusterUtils.go.

const METADATA_FIELDS = ["annotations", "labels"] as const;

/** The clusters that each selector matches. Cached, since hundreds of sets use the same few selectors. */
const selections = new WeakMap<readonly Cluster[], Map<string, readonly Cluster[]>>();
const flattened = new WeakMap<Cluster, Parameters>();

export const clusters: Generator<WithValues & { selector?: Selector; flatList?: boolean }> = {
  fields: { selector: SELECTOR_SHAPE, flatList: "boolean", ...VALUES_FIELD },

  generate(spec, path, context) {
    const { selector = {} } = spec;
    const { templating, settings } = context;
    const known = memoize(selections, context.clusters, () => new Map<string, readonly Cluster[]>());
    const selected = memoize(known, JSON.stringify(selector), () => {
      assertSelector(selector, [...path, "selector"], { anyValues: false });
      return select(context.clusters, selector);
    });
    context.requests.selections.push({ selector, path, hasMatch: selected.length > 0, postSelectors: [] });

    const all = selected.map(templating.isGo ? nestedParameters : flatParameters);
    // The controller looks for the exact URL here, and does not ask whether the local cluster is enabled.
    if (
      !context.omitsLocalCluster &&
      !selector.matchLabels &&
      !selector.matchExpressions &&
      selected.every(({ server }) => server !== IN_CLUSTER.server)
    ) {
      all.splice(isAtLeast(settings.version, "3.4") ? all.length : 0, 0, identityOf(IN_CLUSTER));
    }
    for (const parameters of all) addValues(parameters, { spec, path, templating });
    if (spec.flatList) return [{ parameters: { clusters: all }, files: [] }];
    return all.map((parameters) => ({ parameters, files: [], cluster: parameters.name as string }));
  },
};

/** The clusters that match a selector. Secrets with the same cluster name count once. */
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

function nestedParameters(cluster: Cluster): Parameters {
  const metadata: Parameters = {};
  for (const field of METADATA_FIELDS) {
    const entries = Object.entries(cluster[field]);
    if (entries.length > 0) metadata[field] = new StringMap(entries);
  }
  return { ...identityOf(cluster), metadata };
}

function flatParameters(cluster: Cluster): Parameters {
  const shared = memoize(flattened, cluster, () => {
    const entries = METADATA_FIELDS.flatMap((field) =>
      Object.entries(cluster[field]).map(([key, value]) => [`metadata.${field}.${key}`, value] as const),
    );
    return { ...identityOf(cluster), ...Object.fromEntries(entries) };
  });
  // Keys are added to the copy, which is several times slower after a spread.
  return Object.assign({}, shared);
}
