import type { App, Resource } from "../model/fleet.ts";
import type { FieldPath } from "../model/json.ts";

/** Why a sync does not end with its Application synced. */
export interface SyncProblem {
  /** `stalls`: it waits for ever. `loops`: each sync succeeds, and the Application stays OutOfSync. */
  readonly outcome: "fails" | "stalls" | "loops";
  /** False for a race, or where it depends on something that git does not hold. */
  readonly certain: boolean;
  readonly app: App;
  readonly resource?: Resource;
  /** The field of the resource; of the Application, if there is no resource. */
  readonly path: FieldPath;
  readonly cause: string;
  /** The least destructive edit that ends it. */
  readonly remedy: string;
}
