import type { ResourceChange } from "./application-change.ts";

/** How two environments differ at one commit. A change reads from `from` to `to`. */
export interface Comparison {
  readonly schemaVersion: 1;
  readonly from: string;
  readonly to: string;
  readonly applications: readonly ComparedApplication[];
}

export interface ComparedApplication {
  /** Its name in each environment that has it. */
  readonly from?: string;
  readonly to?: string;
  readonly status: "same" | "different" | "only-from" | "only-to" | "failed" | "skipped";
  readonly reason?: string;
  readonly resources: readonly ResourceChange[];
}
