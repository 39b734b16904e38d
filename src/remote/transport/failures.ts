import { setTimeout } from "node:timers/promises";
import type { Host } from "../../model/host.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import { MAX_DOWNLOAD_BYTES, MAX_FETCH_MS, MAX_SILENCE_MS } from "../../support/limits.ts";

const RETRY_DELAYS_MS = [200, 1000, 3000];
const LONGEST_WAIT_MS = 30_000;

/** The cause given for a TransientFailure when a server stops responding. */
export const SILENCE = `the server was silent past the limit of ${MAX_SILENCE_MS / 1000} s`;

const NETWORK_REMEDY = "Run again, or check that this machine can reach the server (HTTPS_PROXY and NO_PROXY apply).";

/** A network failure that is worth retrying. */
export class TransientFailure extends NotEvaluatedError {
  /** How long the server asked us to wait. */
  readonly waitMs: number;

  constructor(url: string, cause: string, waitMs = 0) {
    super(`Could not fetch ${shownUrl(url)}: ${cause}`, { reason: "network", remedy: NETWORK_REMEDY });
    this.waitMs = waitMs;
  }
}

export async function withRetries<T>(host: Host, attempt: () => Promise<T>): Promise<T> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TransientFailure) || error.waitMs > LONGEST_WAIT_MS) throw error;
      await setTimeout(Math.max(delay, error.waitMs), undefined, { signal: host.signal });
    }
  }
  return attempt();
}

/** Whether a server still answered HTTP 429 after the retries, in our own words or in git's. */
export function isRateLimited(error: unknown): boolean {
  return error instanceof TransientFailure && /(?:HTTP|error:) 429\b/.test(error.message);
}

export function networkFailure(url: string, cause: string): NotEvaluatedError {
  return new NotEvaluatedError(`Could not fetch ${shownUrl(url)}: ${cause}`, {
    reason: "network",
    remedy: NETWORK_REMEDY,
  });
}

export function loginFailure(url: string, cause: string, remedy: string): NotEvaluatedError {
  return new NotEvaluatedError(`No access to ${shownUrl(url)}: ${cause}`, { reason: "credentials", remedy });
}

export function offlineFailure(subject: string): NotEvaluatedError {
  return new NotEvaluatedError(`${subject} is not in the cache, and this run is offline`, {
    reason: "offline",
    remedy: "Run without --offline.",
  });
}

export function limitFailure(subject: string, limit: string): NotEvaluatedError {
  return new NotEvaluatedError(`${subject} passes the limit of ${limit}`, {
    reason: "limit",
    remedy: "Make it smaller, or exclude the Application in .wetdiff.yaml.",
  });
}

export function tooLarge(subject: string): NotEvaluatedError {
  return limitFailure(subject, `${MAX_DOWNLOAD_BYTES / 2 ** 20} MiB`);
}

export function tooSlow(url: string): NotEvaluatedError {
  return networkFailure(url, `it took longer than the limit of ${MAX_FETCH_MS / 1000} s`);
}

/** A URL less its user, password and query, any of which can be a credential. */
export function shownUrl(url: string): string {
  return url.replace(/^([a-z+]+:\/\/)[^/]*@/i, "$1").replace(/\?.*/s, "");
}
