import type { AssumedCluster } from "../model/assumed-cluster.ts";
import type { Definition } from "../model/fleet.ts";

/** The assumed cluster to which an Application or set owes its existence, at any depth. */
export function assumedClusterOf({ generated, parent }: Definition): AssumedCluster | undefined {
  return generated?.assumedCluster ?? (parent.type === "root" ? undefined : assumedClusterOf(parent.definition));
}
