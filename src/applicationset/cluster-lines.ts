import type { Cluster } from "../model/argocd.ts";

/** A cluster as far as it is known. The user fills in the rest. */
export type ClusterToList = Pick<Cluster, "labels" | "annotations"> & Partial<Pick<Cluster, "name" | "server">>;

/** The lines of `.wetdiff.yaml` that list these clusters. */
export function clusterLines(clusters: readonly ClusterToList[]): string {
  const entries = clusters.map(({ name = "NAME", server = "https://HOST", labels, annotations }) =>
    [
      `  - name: ${JSON.stringify(name)}`,
      `    server: ${JSON.stringify(server)}`,
      ...mapLine("labels", labels),
      ...mapLine("annotations", annotations),
    ].join("\n"),
  );
  return ["clusters:", ...new Set(entries)].join("\n");
}

function mapLine(field: string, map: Readonly<Record<string, string>>): string[] {
  // YAML takes some bare words, such as `on`, for booleans.
  const isPlain = (key: string): boolean => /^(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][\w./-]*$/i.test(key);
  const entries = Object.entries(map).map(
    ([key, value]) => `${isPlain(key) ? key : JSON.stringify(key)}: ${JSON.stringify(value)}`,
  );
  return entries.length > 0 ? [`    ${field}: { ${entries.join(", ")} }`] : [];
}
