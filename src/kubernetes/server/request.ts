import type { JsonObject } from "../../model/json.ts";

export type ApplyMethod = "client-side" | "server-side" | "replace";

/** How, and to what, an object is applied. */
export interface Request {
  readonly kubeVersion: string;
  readonly method: ApplyMethod;
  /** For a custom resource, its definition. */
  readonly crd?: JsonObject | undefined;
}
