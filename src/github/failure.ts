import { messageOf } from "../support/errors.ts";
import { stringAt, valueAt } from "../support/json.ts";

/** What a failed request means. `transient` is a 5xx or a lost connection, after which a write may or may not be stored. */
export type RequestFailure = "rate-limit" | "permission" | "transient" | "refused";

export function failureOf(error: unknown): RequestFailure {
  const status = valueAt(error, "status");
  if (typeof status !== "number") return "refused";
  if (status >= 500) return "transient";
  if (status === 429) return "rate-limit";
  if (status !== 403) return "refused";
  const isLimited =
    headerOf(error, "retry-after") !== undefined ||
    headerOf(error, "x-ratelimit-remaining") === "0" ||
    /rate limit/i.test(messageOf(error));
  return isLimited ? "rate-limit" : "permission";
}

export function headerOf(error: unknown, name: string): string | undefined {
  return stringAt(error, "response", "headers", name);
}

/** For a deletion, which another run may have made first. */
export function ignoreMissing(error: unknown): void {
  if (valueAt(error, "status") !== 404) throw error;
}

/** The cause of a failed request and its remedy, given the permission that the request needs. */
export function explainFailure(error: unknown, permission: string, forge = "GitHub"): string {
  // A gateway's error is a whole HTML page.
  const answer = messageOf(error).replace(/\s+/g, " ").slice(0, 200);
  switch (failureOf(error)) {
    case "permission":
      if (forge !== "GitHub") return `${forge} refused it (${answer}). The token needs \`${permission}\`.`;
      // Only a job's or an app's token is refused in these words. No permission lets a personal token make a check run.
      return /not accessible by integration/i.test(answer)
        ? `the token lacks \`${permission}\`. Add that to the workflow's permissions; a fork's token is always read-only.`
        : `GitHub refused it (${answer}).`;
    case "rate-limit":
      return `${forge}'s rate limit is used up. Re-run the job later.`;
    case "transient":
      return `${forge} failed or could not be reached (${answer}). Re-run the job.`;
    case "refused":
      return `${forge} refused it (${answer}).`;
  }
}
