import type { Cluster } from "./argocd.ts";

/** A cluster that neither git nor the config lists, and for which one ApplicationSet is evaluated all the same. */
export interface AssumedCluster extends Cluster {
  /** Nothing in git names it. It stands for whichever clusters the selector matches, if any does. */
  readonly isStandIn: boolean;
  /** Only files of the head name it, so it may be a new cluster that runs nothing yet. */
  readonly isNew: boolean;
  /** The files and folders whose paths gave its name, labels or annotations. */
  readonly namedBy: readonly string[];
  /** The values that had to be invented: its server, and perhaps its name, labels and annotations. */
  readonly madeUp: readonly string[];
}
