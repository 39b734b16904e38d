import { asFault } from "../model/errors.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";

/** Undefined for a file that is past the limit, or that a partial clone lacks. Whatever renders it reports that. */
export function readableText(snapshot: Snapshot, entry: TreeEntry): Promise<string | undefined> {
  return snapshot.text(entry).catch((error: unknown) => void asFault(error));
}
