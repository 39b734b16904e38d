import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { isWithin } from "../support/paths.ts";
import { hashOf } from "../system/hash.ts";
import { createSnapshot } from "./snapshot.ts";

/** A snapshot in which one existing file has other content. The file and the folders above it get new ids. */
export function withFileContent(snapshot: Snapshot, path: string, content: string): Promise<Snapshot> {
  const bytes = Buffer.from(content);
  const entries = snapshot
    .descendants("")
    .map((entry) => (isWithin(path, entry.path) ? { ...entry, id: hashOf([entry.id, content]) } : entry));
  const isEdited = (entry: TreeEntry): boolean => entry.path === path;
  return createSnapshot(
    snapshot.host,
    entries,
    async (entry) => (isEdited(entry) ? bytes : snapshot.read(entry)),
    async (entry) => (isEdited(entry) ? bytes.length : snapshot.size(entry)),
  );
}
