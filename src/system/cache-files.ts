import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

// These block: most entries are small, and for those a trip to the thread pool costs several times the work itself.

/** Writes a file whole or not at all, so that concurrent runs never see a part of it. */
export async function writeAtomically(file: string, content: Buffer | string, mode = 0o644): Promise<void> {
  const partial = `${file}.${randomUUID()}.partial`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.writeFileSync(partial, content, { mode });
    fs.renameSync(partial, file);
  } catch (error) {
    fs.rmSync(partial, { force: true });
    throw error;
  }
}

/** Removes the least recently used entries. Another run may be removing them too. */
export async function evict(folders: readonly string[], maxBytes: number): Promise<void> {
  const entries = folders
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))
    .flatMap((file) => {
      const stat = fs.statSync(file, { throwIfNoEntry: false });
      return stat ? [{ file, size: stat.size, usedAt: stat.mtimeMs }] : [];
    });
  let total = 0;
  for (const { file, size } of entries.sort((a, b) => b.usedAt - a.usedAt)) {
    total += size;
    if (total > maxBytes) fs.rmSync(file, { force: true, recursive: true });
  }
}
