import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Host } from "../../model/host.ts";
import { MAX_RENDER_CACHE_BYTES } from "../../support/limits.ts";
import { evict, writeAtomically } from "../../system/cache-files.ts";

/** `private` is for what took a credential: the Action leaves it out of the Actions cache, which forks can read. */
export type Visibility = "shared" | "private";

/**
 * Renderers' output by render key. An entry is encrypted with its key, and named by a hash of it, so only someone who
 * has the inputs can read the Secrets in it, and one that is damaged or was moved to another name is a miss.
 */
export interface Cache {
  read(key: string, visibility: Visibility): string | undefined;
  write(key: string, visibility: Visibility, text: string): void;
  close(): Promise<void>;
}

/** Raise it when an equal key could come to mean other output. */
const FORMAT = 3;
const CIPHER = "aes-256-gcm";
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

export function openCache(host: Host, maxBytes = MAX_RENDER_CACHE_BYTES): Cache {
  const folders = {
    shared: path.join(host.cacheDir, "renders"),
    private: path.join(host.cacheDir, "private", "renders"),
  };
  const fileOf = (key: string, visibility: Visibility): string =>
    path.join(folders[visibility], hash("sha256", `${FORMAT} name ${key}`));
  const writes: Promise<void>[] = [];
  return {
    read(key, visibility) {
      const file = fileOf(key, visibility);
      if (!fs.existsSync(file)) return undefined;
      try {
        const text = unseal(fs.readFileSync(file), key);
        fs.utimes(file, new Date(), new Date(), () => {});
        return text;
      } catch {
        return undefined;
      }
    },
    write(key, visibility, text) {
      // A full or read-only cache costs the next run a render, and this run nothing.
      writes.push(writeAtomically(fileOf(key, visibility), seal(text, key)).catch(() => {}));
    },
    async close() {
      const finished = await Promise.all(writes.splice(0));
      if (finished.length > 0) await evict(Object.values(folders), maxBytes).catch(() => {});
    },
  };
}

function seal(text: string, key: string): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, secretOf(key), nonce);
  const body = [cipher.update(deflateRawSync(text, { level: 1 })), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...body]);
}

function unseal(entry: Buffer, key: string): string {
  const decipher = createDecipheriv(CIPHER, secretOf(key), entry.subarray(0, NONCE_BYTES), {
    authTagLength: TAG_BYTES,
  });
  decipher.setAuthTag(entry.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  const body = Buffer.concat([decipher.update(entry.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
  return inflateRawSync(body).toString();
}

function secretOf(key: string): Buffer {
  return hash("sha256", `${FORMAT} secret ${key}`, "buffer");
}
