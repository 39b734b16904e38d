import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { asFault } from "../support/errors.ts";

/**
 * For searches and hints. Undefined means unknown, never empty: the file is past the limit, or the clone lacks it.
 * The failure stays in `host.failedReads`, which keeps the run's conclusions out of the cache and lets the plan report it.
 */
export function readableText(snapshot: Snapshot, entry: TreeEntry): Promise<string | undefined> {
  return snapshot.text(entry).catch((error: unknown) => void asFault(error));
}
