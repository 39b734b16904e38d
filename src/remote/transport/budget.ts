import type { Host } from "../../model/host.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import { MAX_FETCHED_BYTES } from "../../support/limits.ts";

const spent = new WeakMap<Host, number>();

/** Counts bytes that stay in memory until the run ends. Many sources, each within its own limit, could fill it. */
export function spendBytes(bytes: number, host: Host): void {
  const total = (spent.get(host) ?? 0) + bytes;
  spent.set(host, total);
  if (total <= MAX_FETCHED_BYTES) return;
  throw new NotEvaluatedError(`What this run fetches passes the limit of ${MAX_FETCHED_BYTES / 2 ** 30} GiB in all`, {
    reason: "limit",
    remedy: "Let --repo-map stand in for large repositories, or exclude their Applications in the config.",
  });
}
