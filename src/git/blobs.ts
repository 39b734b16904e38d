import type { Host } from "../model/host.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { NotEvaluatedError } from "../support/errors.ts";
import { MAX_BLOB_BYTES } from "../support/limits.ts";
import { memoize } from "../support/memo.ts";
import { type FetchLfs, type LfsPointer, parseLfsPointer, storedLfsContent } from "./lfs.ts";
import type { GitObject, ObjectReader } from "./objects.ts";

export interface BlobOptions {
  readonly host: Host;
  readonly readObject: ObjectReader;
  readonly gitDirectory: string;
  readonly fetchLfs?: FetchLfs;
}

/**
 * Every file of every repository is read here. A read gives the file's real content, never an LFS pointer, or else throws
 * a NotEvaluatedError that names the file. Each failure is also noted in `host.failedReads`, whatever the caller makes of it.
 */
export function openBlobs({ host, readObject, gitDirectory, fetchLfs }: BlobOptions): Pick<Snapshot, "read" | "size"> {
  const blobs = new Map<string, Promise<GitObject | undefined>>();
  const lfsFiles = new Map<string, Promise<Buffer>>();

  async function blobOf(entry: TreeEntry): Promise<GitObject> {
    let cause = "";
    try {
      const blob = await memoize(blobs, entry.id, () => readObject(entry.id));
      if (blob) return blob;
    } catch (error) {
      if (!(error instanceof NotEvaluatedError)) throw error;
      cause = ` (${error.message})`;
    }
    // The reason is not `offline`, which the gate tolerates: this is the repository's own content, not a remote source.
    throw new NotEvaluatedError(`This clone lacks the content of ${entry.path}${cause}.`, {
      reason: "network",
      remedy: "Fetch it, or clone without --filter.",
    });
  }

  async function lfsContent(pointer: LfsPointer, entry: TreeEntry): Promise<Buffer> {
    if (pointer.size > MAX_BLOB_BYTES) throw tooLarge(entry);
    const content = storedLfsContent(gitDirectory, pointer) ?? (await fetchLfs?.(pointer, entry.path));
    if (content) return content;
    throw new NotEvaluatedError(`${entry.path} is in Git LFS, and this clone lacks its content.`, {
      reason: host.offline ? "offline" : "network",
      remedy: "Run `git lfs fetch --all` in the clone.",
    });
  }

  async function read(entry: TreeEntry): Promise<Buffer> {
    const { content } = await blobOf(entry);
    if (!content) throw tooLarge(entry);
    const pointer = parseLfsPointer(content);
    return pointer ? memoize(lfsFiles, `${entry.id} ${entry.path}`, () => lfsContent(pointer, entry)) : content;
  }

  const noteFailure = <T>(entry: TreeEntry, reading: Promise<T>): Promise<T> =>
    reading.catch((error: unknown) => {
      host.failedReads.add(entry.id);
      throw error;
    });
  return {
    read: (entry) => noteFailure(entry, read(entry)),
    size: async (entry) => (await noteFailure(entry, blobOf(entry))).size,
  };
}

function tooLarge({ path }: TreeEntry): NotEvaluatedError {
  return new NotEvaluatedError(`${path} is over the limit of ${MAX_BLOB_BYTES >> 20} MiB for one file.`, {
    reason: "limit",
    remedy: "Move it out of the Application's folder.",
  });
}
