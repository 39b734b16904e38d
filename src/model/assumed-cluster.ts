import type { Cluster } from "./argocd.ts";

/** A cluster that neither git nor the config lists, and for which one ApplicationSet is evaluated all the same. */
export interface AssumedCluster extends Cluster {
  /** Nothing in git names it. It stands for whichever clusters the selector matches, if any does. */
  readonly isStandIn: boolean;
  /** Only the head tells of it, so it may run nothing yet. */
  readonly isNew: boolean;
  /** The files and folders whose paths gave its name, labels or annotations. */
  readonly namedBy: readonly string[];
  /** The values that nothing tells: of its server, and perhaps of its name, labels and annotations. */
  readonly madeUp: readonly string[];
}
