import { type Fault, RefusedError } from "../support/errors.ts";

/** `failed` if Argo CD would refuse it too, `skipped` if wetdiff could not evaluate it. */
export function statusOf(fault: Fault): { status: "failed" | "skipped"; reason: string } {
  return { status: fault instanceof RefusedError ? "failed" : "skipped", reason: fault.message };
}
