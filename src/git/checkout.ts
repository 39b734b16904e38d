import fs from "node:fs";
import path from "node:path";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { messageOf, NotEvaluatedError } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import { followLinks } from "./links.ts";

/** `Snapshot.checkout`. The writes are synchronous: for small files that is several times quicker. */
export function createCheckout(snapshot: Snapshot): Snapshot["checkout"] {
  const roots = new Map<string, { written: Map<string, Promise<void>>; folders: Set<string> }>();

  return async (paths, root) => {
    const { written, folders } = memoize(roots, root, () => ({
      written: new Map<string, Promise<void>>(),
      folders: new Set<string>(),
    }));
    const makeFolder = (folder: string): void => {
      if (!folders.has(folder)) fs.mkdirSync(folder, { recursive: true });
      folders.add(folder);
    };
    const write = async (entry: TreeEntry): Promise<void> => {
      const target = path.join(root, entry.path);
      const content = entry.kind === "file" ? await snapshot.read(entry) : undefined;
      const link = snapshot.links.get(entry.path);
      try {
        makeFolder(content || link !== undefined ? path.dirname(target) : target);
        if (content) fs.writeFileSync(target, content, { mode: entry.executable ? 0o755 : 0o644 });
        else if (link !== undefined) fs.symlinkSync(link, target);
      } catch (cause) {
        const reason = (cause as NodeJS.ErrnoException).code ?? messageOf(cause);
        throw new NotEvaluatedError(`${entry.path} could not be written to the temporary folder (${reason}).`, {
          reason: "system",
          remedy: "Free some disk space, or point TMPDIR elsewhere.",
          cause,
        });
      }
    };
    await Promise.all([...reachable(snapshot, paths)].map((entry) => memoize(written, entry.path, () => write(entry))));
  };
}

/** The entries at and below these paths, with every symlink on the way to them and all that those lead to. */
function reachable(snapshot: Snapshot, paths: readonly string[]): Set<TreeEntry> {
  const escaping = new Set(snapshot.escapingLinks);
  const found = new Set<TreeEntry>();
  const wanted = new Set(paths);
  const add = (entry: TreeEntry | undefined): void => {
    if (entry && !escaping.has(entry.path)) found.add(entry);
  };
  const entered = new Set<string>();
  for (const wish of wanted) {
    const isPlain = snapshot.entry(wish) && !snapshot.links.has(wish);
    const real = isPlain ? wish : followLinks(wish, snapshot.links, (passed) => add(snapshot.entry(passed)));
    if (real === undefined || entered.has(real)) continue;
    entered.add(real);
    add(snapshot.entry(real));
    for (const entry of snapshot.descendants(real)) {
      if (entry.kind === "symlink") wanted.add(entry.path);
      else found.add(entry);
    }
  }
  return found;
}
