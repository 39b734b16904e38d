import { posix } from "node:path";
import { once, remember } from "../model/memo.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { hashOf } from "../system/hash.ts";
import { createCheckout } from "./checkout.ts";

const MAX_LINK_HOPS = 40;
const decoder = new TextDecoder();

/** A snapshot of these entries, which must list every directory. The root, "", may be left out. */
export async function createSnapshot(
  entries: readonly TreeEntry[],
  read: (entry: TreeEntry) => Promise<Buffer>,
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
    remember(sorted, path, () => (byParent.get(path) ?? []).sort((a, b) => compareBytes(a.name, b.name)));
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
    entry: (path) => byPath.get(path),
    resolve(path) {
      const direct = byPath.get(path);
      if (direct && direct.kind !== "symlink") return direct;
      const real = followLinks(posix.normalize(path), links);
      return real === undefined ? undefined : byPath.get(real.path);
    },
    children,
    descendants: (path) => remember(below, path, () => collect(path, [])),
    links,
    escapingLinks: [...links.keys()].filter((link) => escapes(link, links)),
    read,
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

/** Argo CD judges a link by its own text; links that leave only when chained must not pass either. */
function escapes(link: string, links: ReadonlyMap<string, string>): boolean {
  const alone = new Map([[link, links.get(link) ?? ""]]);
  return followLinks(link, alone) === undefined || followLinks(link, links) === undefined;
}

/** Walks a path as the kernel would. Undefined when it leaves the root; a loop ends at a path that nothing has. */
function followLinks(path: string, links: ReadonlyMap<string, string>): { path: string } | undefined {
  if (posix.isAbsolute(path)) return undefined;
  const pending = path.split("/").reverse();
  const walked: string[] = [];
  let hops = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (walked.pop() === undefined) return undefined;
      continue;
    }
    const target = links.get([...walked, name].join("/"));
    if (target === undefined) walked.push(name);
    else if (posix.isAbsolute(target)) return undefined;
    else if (++hops > MAX_LINK_HOPS) return { path: "\0" };
    else pending.push(...target.split("/").reverse());
  }
  return { path: walked.join("/") };
}
