import type { AssumedCluster } from "./assumed-cluster.ts";
import type { Definition } from "./fleet.ts";

/** The assumed cluster to which an Application or set owes its existence, at any depth. */
export function assumedClusterOf({ generated, parent }: Definition): AssumedCluster | undefined {
  return generated?.assumedCluster ?? (parent.type === "root" ? undefined : assumedClusterOf(parent.definition));
}
