import { IN_CLUSTER } from "../../argocd/clusters.ts";
import { normalize } from "../../gotemplate/index.ts";
import type { Cluster } from "../../model/argocd.ts";
import { remember } from "../../model/memo.ts";
import { entryOf, type Parameters } from "../parameters.ts";
import type { Selector } from "../selector.ts";
import type { Gap } from "./generator.ts";

/** The parameters that name a cluster. */
const IDENTIFIERS = ["name", "nameNormalized", "server"];

const identifiersOf = new WeakMap<readonly Cluster[], Set<string>>();

export function noClustersGap(selector: Selector): Gap {
  return {
    message: "Its cluster generator selects from Argo CD's clusters, and neither git nor the config lists any.",
    remedy: `List them in .wetdiff.yaml, or only in-cluster if there is no other:\n${configFor({ selector })}`,
  };
}

/** For a merge row that overrides nothing: a gap if it is meant for a cluster that wetdiff does not know at all. */
export function unknownClusterGap(
  row: Parameters,
  merge: { keys: readonly string[]; selector: Selector; clusters: readonly Cluster[] },
): Gap | undefined {
  const { keys, selector, clusters } = merge;
  const known = remember(identifiersOf, clusters, () => {
    return new Set([IN_CLUSTER, ...clusters].flatMap(({ name, server }) => [name, normalize(name), server]));
  });
  for (const key of keys.filter((candidate) => IDENTIFIERS.includes(candidate))) {
    const value = entryOf(row, key);
    if (typeof value !== "string" || known.has(value)) continue;
    const config = configFor({ selector, [key === "server" ? key : "name"]: value });
    return {
      message: `Its merge generator has an element with ${key} "${value}", which matches no known cluster.`,
      remedy: `If Argo CD has that cluster, add it to .wetdiff.yaml:\n${config}`,
    };
  }
  return undefined;
}

export function unknownDecisionGap(name: string): Gap {
  return {
    message: `Its cluster decision names "${name}", which is no known cluster.`,
    remedy: `If Argo CD has that cluster, add it to .wetdiff.yaml:\n${configFor({ selector: {}, name })}`,
  };
}

/** Lines of config for a cluster that the selector would pick. */
function configFor(cluster: { selector: Selector; name?: string; server?: string }): string {
  const { selector, name = "NAME", server = "https://HOST" } = cluster;
  const required = (selector.matchExpressions ?? []).filter(
    ({ operator }) => operator === "In" || operator === "Exists",
  );
  const labels = [
    ...Object.entries(selector.matchLabels ?? {}),
    ...required.map(({ key, values }) => [key, values?.[0] ?? "VALUE"]),
  ].map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const lines = ["clusters:", `  - name: ${JSON.stringify(name)}`, `    server: ${JSON.stringify(server)}`];
  return [...lines, ...(labels.length > 0 ? [`    labels: { ${labels.join(", ")} }`] : [])].join("\n");
}
