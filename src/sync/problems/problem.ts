import type { App, Resource } from "../../model/fleet.ts";
import type { FieldPath } from "../../support/json.ts";

/** Why a sync does not leave the cluster as git describes it, or does so only by deleting something. */
export interface SyncProblem {
  /**
   * `stalls`: the sync waits for ever. `loops`: each sync succeeds, and the Application stays OutOfSync.
   * `diverges`: the Application shows Synced, but the live object is not what git says.
   * `recreates`: the server refuses the update, and Force=true has the object deleted and created again.
   */
  readonly outcome: "fails" | "stalls" | "loops" | "diverges" | "recreates";
  /** False for a race, or where it depends on something that git does not hold. */
  readonly certain: boolean;
  readonly app: App;
  readonly resource?: Resource;
  /** The field of the resource; of the Application, if there is no resource. */
  readonly path: FieldPath;
  /** Tells it from the resource's other problems, the same on both sides of a change. Default: the path. */
  readonly key?: string;
  readonly cause: string;
  /** The least destructive edit that ends it. */
  readonly remedy?: string;
}
