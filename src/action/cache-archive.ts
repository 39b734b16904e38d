import fs from "node:fs/promises";
import path from "node:path";
import { restoreCache, saveCache } from "@actions/cache";
import * as core from "@actions/core";
import { messageOf } from "../support/errors.ts";

// Import lazily: the toolkit's client is large.

/**
 * The parts of the cache folder that are saved. Forks can read the Actions cache, so `private` is not among them. Nor are
 * the renderers: they are large, and download as quickly as they restore.
 */
const SAVED = ["renders", "downloads"];

/**
 * Adds the newest entry whose key starts so to the cache folder, which may be in use, and gives the paths of its files.
 * `isTrusted` is asked once the entry has arrived, before any of it is added. A failure only leaves the cache cold.
 */
export async function restore(
  folder: string,
  keyPrefix: string,
  isTrusted?: () => Promise<boolean>,
): Promise<string[]> {
  try {
    const staging = await fs.mkdtemp(`${folder}-restored-`);
    const key = await asWorkspace(staging, () => restoreCache(SAVED, keyPrefix, [keyPrefix]));
    if (key === undefined) core.info(`The cache has no entry for ${keyPrefix}.`);
    if (key === undefined || (isTrusted && !(await isTrusted()))) return [];
    for (const part of SAVED) await fs.mkdir(path.join(folder, part), { recursive: true });
    const names = await savedFiles(staging);
    await Promise.all(names.map((name) => fs.rename(path.join(staging, name), path.join(folder, name))));
    return names;
  } catch (error) {
    core.warning(`The cache was not restored: ${messageOf(error)}`);
    return [];
  }
}

/** Nothing else may be running, since this changes the current folder. */
export async function save(folder: string, key: string): Promise<void> {
  const before = process.cwd();
  process.chdir(folder);
  await asWorkspace(process.cwd(), () => saveCache(SAVED, key)).finally(() => process.chdir(before));
}

/** Removes the files that were neither read nor written since then, in epoch milliseconds. A read renews a file's time. */
export async function dropUnused(folder: string, since: number): Promise<void> {
  for (const name of await savedFiles(folder)) {
    const file = path.join(folder, name);
    if ((await fs.stat(file)).mtimeMs < since) await fs.rm(file);
  }
}

/** The paths, from the cache folder, of the files that an entry holds. Each is named for its inputs. */
export async function savedFiles(folder: string): Promise<string[]> {
  const listings = SAVED.map(async (part) =>
    (await fs.readdir(path.join(folder, part)).catch(() => [])).map((name) => path.join(part, name)),
  );
  return (await Promise.all(listings)).flat().sort();
}

/**
 * The toolkit packs and unpacks paths from the workspace, and finds an entry only by the very paths that saved it. With
 * the folder standing in for the workspace, those are the same on every runner.
 */
async function asWorkspace<T>(folder: string, use: () => Promise<T>): Promise<T> {
  // oxlint-disable-next-line node/no-process-env -- The toolkit takes the folder from nowhere else.
  const { env } = process;
  const workspace = env.GITHUB_WORKSPACE ?? process.cwd();
  env.GITHUB_WORKSPACE = folder;
  try {
    return await use();
  } finally {
    env.GITHUB_WORKSPACE = workspace;
  }
}
