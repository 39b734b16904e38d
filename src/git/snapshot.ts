import { posix } from "node:path";
import type { Host } from "../model/host.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { memoize, once } from "../support/memo.ts";
import { hashOf } from "../system/hash.ts";
import { createCheckout } from "./checkout.ts";
import { escapes, followLinks } from "./links.ts";

const decoder = new TextDecoder();

/** A snapshot of these entries, which must list every directory. The root, "", may be left out. */
export async function createSnapshot(
  host: Host,
  entries: readonly TreeEntry[],
  read: (entry: TreeEntry) => Promise<Buffer>,
  size: Snapshot["size"] = async (entry) => (await read(entry)).length,
): Promise<Snapshot> {
  const byPath = new Map<string, TreeEntry>();
  const byParent = new Map<string, TreeEntry[]>();
  const symlinks: TreeEntry[] = [];
  for (const entry of entries) {
    byPath.set(entry.path, entry);
    if (entry.path === "") continue;
    const parent = entry.path.slice(0, -entry.name.length - 1);
    const siblings = byParent.get(parent);
    if (siblings) siblings.push(entry);
    else byParent.set(parent, [entry]);
    if (entry.kind === "symlink") symlinks.push(entry);
  }

  const sorted = new Map<string, readonly TreeEntry[]>();
  const children = (path: string): readonly TreeEntry[] =>
    memoize(sorted, path, () => (byParent.get(path) ?? []).sort((a, b) => compareBytes(a.name, b.name)));
  if (!byPath.has("")) {
    byPath.set("", { path: "", name: "", kind: "directory", id: hashOf(children("")), executable: false });
  }

  const below = new Map<string, readonly TreeEntry[]>();
  const collect = (path: string, found: TreeEntry[]): TreeEntry[] => {
    for (const child of children(path)) {
      found.push(child);
      if (byParent.has(child.path)) collect(child.path, found);
    }
    return found;
  };

  const text = async (entry: TreeEntry): Promise<string> => decoder.decode(await read(entry));
  const links = new Map(await Promise.all(symlinks.map(async (link) => [link.path, await text(link)] as const)));
  const checkout = once(() => createCheckout(snapshot));
  const snapshot: Snapshot = {
    host,
    entry: (path) => byPath.get(path),
    resolve(path) {
      const direct = byPath.get(path);
      if (direct && direct.kind !== "symlink") return direct;
      const real = followLinks(posix.normalize(path), links);
      return real === undefined ? undefined : byPath.get(real);
    },
    children,
    descendants: (path) => memoize(below, path, () => collect(path, [])),
    links,
    escapingLinks: [...links.keys()].filter((link) => escapes(link, links)),
    read,
    size,
    text,
    checkout: (paths, root) => checkout()(paths, root),
  };
  return snapshot;
}

/** The order of Go's and git's sorting, which differs from JavaScript's only beyond U+D7FF. */
export function compareBytes(a: string, b: string): number {
  if (/[\ud800-\uffff]/.test(a)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : a > b ? 1 : 0;
}
