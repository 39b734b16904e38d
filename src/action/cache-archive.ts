import fs from "node:fs/promises";
import path from "node:path";
import { restoreCache, saveCache } from "@actions/cache";
import * as core from "@actions/core";
import { messageOf } from "../support/errors.ts";
import { hashOf } from "../system/hash.ts";

// Import lazily: the toolkit's client is large.

/** What took a credential to fetch is kept in folders of this name. Forks can read the Actions cache. */
const PRIVATE = "private";

/** Unpacks the newest entry whose key starts so. A failure only leaves the cache cold. */
export async function restore(folder: string, keyPrefix: string): Promise<void> {
  await restoreCache([folder], keyPrefix, [keyPrefix]).catch((error: unknown) => {
    core.warning(`The cache was not restored: ${messageOf(error)}`);
  });
}

/** Saves the folder, after deleting its private parts. */
export async function save(folder: string, key: string): Promise<void> {
  for (const name of (await namesIn(folder)).filter((name) => path.basename(name) === PRIVATE)) {
    await discard(path.join(folder, name));
  }
  await saveCache([folder], key);
}

export function discard(folder: string): Promise<void> {
  return fs.rm(folder, { recursive: true, force: true });
}

/** Entries are named for their inputs, so equal names mean that there is nothing new to save. */
export async function fingerprint(folder: string): Promise<string> {
  return hashOf((await namesIn(folder)).filter((name) => !name.split(path.sep).includes(PRIVATE)).sort());
}

function namesIn(folder: string): Promise<string[]> {
  return fs.readdir(folder, { recursive: true }).catch(() => []);
}
