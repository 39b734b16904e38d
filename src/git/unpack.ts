import { hash } from "node:crypto";
import path from "node:path";
import type { Host } from "../model/host.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { RefusedError } from "../support/errors.ts";
import { MAX_ARCHIVE_ENTRIES } from "../support/limits.ts";
import { hashOf } from "../system/hash.ts";
import { createSnapshot } from "./snapshot.ts";
import { type ArchivedFile, type OnUnpacked, readTar, tooManyFiles } from "./tar.ts";

export interface Packed {
  readonly bytes: Buffer;
  /** Names it in messages. */
  readonly subject: string;
  /** A chart's files stand in one folder, which becomes the root. */
  readonly layout: "chart" | "tree";
}

/** Linux takes none longer. */
const LONGEST_PATH = 4096;

/** An archive's files, held in memory. Refuses one that could write outside the folder it is checked out in. */
export async function unpackArchive(
  { bytes, subject, layout }: Packed,
  host: Host,
  onUnpacked?: OnUnpacked,
): Promise<Snapshot> {
  const files = new Map<string, ArchivedFile>();
  for (const file of await readTar(bytes, subject, onUnpacked)) {
    const name = safePath(file.path, layout);
    if (name === undefined) throw new RefusedError(`${subject} holds an illegal path: ${file.path}`);
    // A checked-out `.git` would configure any git that a plugin runs there.
    if (/(?:^|\/)\.git(?:\/|$)/i.test(name)) continue;
    // Helm unpacks nothing but plain files.
    if (name !== "" && (layout === "tree" || file.kind === "file")) files.set(name, file);
  }
  if (layout === "chart" && !files.has("Chart.yaml")) throw new RefusedError(`${subject}: Chart.yaml file is missing`);

  const archiveId = hash("sha256", bytes);
  const entries = new Map<string, TreeEntry>();
  const add = (name: string, file?: ArchivedFile): void => {
    if (entries.size > MAX_ARCHIVE_ENTRIES) throw tooManyFiles(subject);
    const { kind = "directory", executable = false } = file ?? {};
    const id = file && kind !== "directory" ? hash("sha256", file.content) : hashOf([archiveId, layout, name]);
    entries.set(name, { path: name, name: path.posix.basename(name), kind, id, executable });
  };
  add("");
  for (const [name, file] of files) add(name, file);
  for (const name of files.keys()) {
    for (let parent = path.posix.dirname(name); parent !== "."; parent = path.posix.dirname(parent)) {
      const kind = entries.get(parent)?.kind;
      if (kind === "directory") break;
      if (kind) throw new RefusedError(`${subject} holds ${name} below a ${kind}`);
      add(parent);
    }
  }
  return createSnapshot(
    host,
    [...entries.values()],
    async (entry) => files.get(entry.path)?.content ?? Buffer.alloc(0),
  );
}

/** The path from the snapshot's root, or undefined if it would leave that on any system. */
function safePath(spelt: string, layout: Packed["layout"]): string | undefined {
  const names = spelt.split(/[/\\]/).filter((name) => name !== "" && name !== ".");
  const kept = layout === "chart" ? names.slice(1) : names;
  const isSafe = !names.includes("..") && !/^[a-z]:/i.test(kept[0] ?? "") && spelt.length <= LONGEST_PATH;
  return isSafe ? kept.join("/") : undefined;
}
