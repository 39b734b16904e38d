import { setTimeout as sleep } from "node:timers/promises";
import { MAX_RATE_LIMIT_WAIT_MS } from "../support/limits.ts";
import { failureOf, headerOf } from "./failure.ts";

// Octokit's plugins are not used: one repeats writes that may have been stored, and the other adds a second to each write.

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 250;
const UNSTATED_RATE_LIMIT_MS = 60_000;

/** The `request` option of a write that must not be repeated blindly. */
export const SENT_ONCE = { repeatable: false } as const;

/** Waits out rate limits, and tries a `repeatable` request again after a transient failure. */
export async function withGitHubRetries<T>(
  send: () => Promise<T>,
  options: { readonly repeatable: boolean },
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      const failure = failureOf(error);
      const isWorthIt = failure === "rate-limit" || (failure === "transient" && options.repeatable);
      const pause = failure === "rate-limit" ? rateLimitPause(error, attempt) : backOff(attempt);
      if (!isWorthIt || attempt === ATTEMPTS || !(pause <= MAX_RATE_LIMIT_WAIT_MS)) throw error;
      await sleep(pause);
    }
  }
}

interface Write<T> {
  /** Sends the write, with these as its `request` option. */
  readonly write: (request: typeof SENT_ONCE) => Promise<T>;
  /** What the write made, if it was stored. */
  readonly find: () => Promise<T | undefined>;
}

/** Makes a write that must not happen twice. GitHub may store it and still answer 502, so look before trying again. */
export async function writeOnce<T>({ write, find }: Write<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write(SENT_ONCE);
    } catch (error) {
      if (failureOf(error) !== "transient") throw error;
      await sleep(backOff(attempt));
      const stored = await find();
      if (stored !== undefined) return stored;
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

function backOff(attempt: number): number {
  return FIRST_PAUSE_MS * 3 ** (attempt - 1);
}

/** In the order that GitHub's documentation asks for. */
function rateLimitPause(error: unknown, attempt: number): number {
  const retryAfter = headerOf(error, "retry-after");
  if (retryAfter !== undefined) return Number(retryAfter) * 1000;
  if (headerOf(error, "x-ratelimit-remaining") !== "0") return UNSTATED_RATE_LIMIT_MS * attempt;
  return Math.max(Number(headerOf(error, "x-ratelimit-reset")) * 1000 - Date.now(), 0) + backOff(attempt);
}
