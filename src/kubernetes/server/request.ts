import type { JsonObject } from "../../support/json.ts";

export type ApplyMethod = "client-side" | "server-side" | "replace";

/** How, and to what, an object is applied. */
export interface ApplyRequest {
  readonly kubeVersion: string;
  readonly method: ApplyMethod;
  /** There is evidence that the cluster's range of node ports is not the default. */
  readonly hasOwnNodePortRange?: boolean;
  /** For a custom resource, its definition. */
  readonly crd?: JsonObject | undefined;
}
