import { hash } from "node:crypto";
import fs from "node:fs/promises";
import path from "node:path";
import type { Host } from "../../model/host.ts";
import { MAX_DOWNLOAD_CACHE_BYTES } from "../../support/limits.ts";
import { memoize } from "../../support/memo.ts";
import { evict, writeAtomically } from "../../system/cache-files.ts";
import { hashOf } from "../../system/hash.ts";
import { spendBytes } from "./budget.ts";
import { offlineFailure } from "./failures.ts";

export interface Download {
  readonly bytes: Buffer;
  readonly credentialed: boolean;
  /** The server's name for this content, with which it can tell that nothing has changed. */
  readonly etag?: string;
}

export interface Wanted {
  readonly key: readonly string[];
  /** For messages and the progress bar. */
  readonly subject: string;
}

/** Downloads, kept under the cache folder. Each is fetched at most once per run. */
export interface Store {
  /** Immutable content, such as a commit or a chart version. Fetched only if it is not cached. */
  fixed(wanted: Wanted, fetch: () => Promise<Download>): Promise<Download>;
  /** What can change, such as an index: asked for on every run. The cache answers only offline. */
  current(wanted: Wanted, fetch: (cached: Download | undefined) => Promise<Download>): Promise<Download>;
}

const DIGEST_LENGTH = 64;

export function openStore(host: Host, options: { maxBytes?: number } = {}): Store {
  const shared = path.join(host.cacheDir, "downloads");
  // The Action saves everything but `private` in a cache that forks can read.
  const kept = path.join(host.cacheDir, "private", "downloads");
  const requests = new Map<string, Promise<Download>>();
  const { maxBytes = MAX_DOWNLOAD_CACHE_BYTES } = options;
  let unchecked = Infinity;

  /**
   * Evicts after the run's first write, then after each sixteenth of the limit. Listing the cache on every write is too
   * slow.
   */
  async function makeRoom(written: number): Promise<void> {
    unchecked += written;
    if (unchecked < maxBytes / 16) return;
    unchecked = 0;
    await evict([shared, kept], maxBytes);
  }

  async function obtain(wanted: Wanted, isFixed: boolean, fetch: Parameters<Store["current"]>[1]): Promise<Download> {
    const name = hashOf(wanted.key);
    const [sharedFile, keptFile] = [path.join(shared, name), path.join(kept, name)];
    const cached = (await readEntry(keptFile, true)) ?? (await readEntry(sharedFile, false));
    spendBytes(cached?.bytes.length ?? 0, host);
    if (cached && (isFixed || host.offline)) return cached;
    if (host.offline) throw offlineFailure(wanted.subject);
    const download = await fetch(cached).finally(host.observer.task("fetch", wanted.subject));
    try {
      await fs.rm(download.credentialed ? sharedFile : keptFile, { force: true });
      await writeEntry(download.credentialed ? keptFile : sharedFile, download);
      await makeRoom(download.bytes.length);
    } catch {
      // A full or read-only cache costs the next run a download, and this run nothing.
    }
    return download;
  }

  return {
    fixed: (wanted, fetch) => memoize(requests, hashOf(wanted.key), () => obtain(wanted, true, fetch)),
    current: (wanted, fetch) => memoize(requests, hashOf(wanted.key), () => obtain(wanted, false, fetch)),
  };
}

/** An entry is the SHA-256 of all that follows, the ETag, a newline and the content. */
function writeEntry(file: string, { bytes, etag = "", credentialed }: Download): Promise<void> {
  const rest = Buffer.concat([Buffer.from(`${etag}\n`), bytes]);
  return writeAtomically(file, Buffer.concat([Buffer.from(hash("sha256", rest)), rest]), credentialed ? 0o600 : 0o644);
}

async function readEntry(file: string, credentialed: boolean): Promise<Download | undefined> {
  const entry = await fs.readFile(file).catch(() => undefined);
  const rest = entry?.subarray(DIGEST_LENGTH);
  if (!entry || !rest || entry.toString("latin1", 0, DIGEST_LENGTH) !== hash("sha256", rest)) return undefined;
  await fs.utimes(file, new Date(), new Date()).catch(() => undefined);
  const newline = rest.indexOf("\n");
  return { bytes: rest.subarray(newline + 1), credentialed, etag: rest.toString("utf8", 0, newline) || undefined };
}
