import { randomUUID } from "node:crypto";
import fs from "node:fs/promises";
import path from "node:path";

/** Writes a file whole or not at all, so that concurrent runs never see a part of it. */
export async function writeAtomically(file: string, content: Buffer | string, mode = 0o644): Promise<void> {
  const partial = `${file}.${randomUUID()}.partial`;
  await fs.mkdir(path.dirname(file), { recursive: true });
  try {
    await fs.writeFile(partial, content, { mode });
    await fs.rename(partial, file);
  } catch (error) {
    await fs.rm(partial, { force: true });
    throw error;
  }
}

/** Removes the least recently used entries. Another run may be removing them too. */
export async function evict(folders: readonly string[], maxBytes: number): Promise<void> {
  const entries: { file: string; size: number; usedAt: number }[] = [];
  for (const folder of folders) {
    for (const name of await fs.readdir(folder).catch(() => [])) {
      const file = path.join(folder, name);
      const stat = await fs.stat(file).catch(() => undefined);
      if (stat) entries.push({ file, size: stat.size, usedAt: stat.mtimeMs });
    }
  }
  let total = 0;
  for (const { file, size } of entries.sort((a, b) => b.usedAt - a.usedAt)) {
    total += size;
    if (total > maxBytes) await fs.rm(file, { force: true, recursive: true });
  }
}
