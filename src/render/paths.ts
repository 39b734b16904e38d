import { matchesArgoDoublestar } from "../argocd/path-glob.ts";
import { compareBytes } from "../git/snapshot.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import type { Fetched } from "../model/sources.ts";
import { MAX_SOURCE_FILES } from "../support/limits.ts";
import { childOf, fixedPartOf, joinInside, parentOf } from "../support/paths.ts";
import { limitFault } from "./faults.ts";
import { type Input, inputAt, inputOf } from "./inputs.ts";

export interface FollowedPath {
  /** Undefined when nothing is there. */
  readonly entry: TreeEntry | undefined;
  /** Set when it is a file. */
  readonly file: Input | undefined;
  /** The symlinks on the way, then the file or the absent path. A folder is no input: its files are. */
  readonly inputs: readonly Input[];
}

export function follow(fetched: Fetched, path: string): FollowedPath {
  const entry = fetched.snapshot.resolve(path);
  const links =
    entry?.path === path || fetched.snapshot.links.size === 0
      ? []
      : [...linksOn(fetched.snapshot, path)].map((link) => inputAt(fetched, link));
  if (entry?.kind === "directory") return { entry, file: undefined, inputs: links };
  const last = entry ? inputOf(fetched, entry) : inputAt(fetched, path);
  return { entry, file: entry?.kind === "file" ? last : undefined, inputs: [...links, last] };
}

function linksOn(snapshot: Snapshot, path: string, found = new Set<string>()): Set<string> {
  let directory: string | undefined = "";
  for (const name of path.split("/")) {
    const next: string | undefined = directory === undefined ? undefined : joinInside(directory, name);
    if (next === undefined) break;
    const target = snapshot.links.get(next);
    if (target !== undefined && !found.has(next)) linksOn(snapshot, childOf(parentOf(next), target), found.add(next));
    directory = snapshot.resolve(next)?.path;
  }
  return found;
}

export interface ListedEntry extends FollowedPath {
  /** Its path from the listed folder, with symlinks unresolved. */
  readonly name: string;
}

/** Everything below a folder, through symlinks, depth first. `enters` is asked about each subfolder. */
export function listRecursively(fetched: Fetched, directory: string, enters: (name: string) => boolean): ListedEntry[] {
  const found: ListedEntry[] = [];
  const list = (folders: readonly string[], prefix: string): void => {
    for (const child of fetched.snapshot.children(folders.at(-1) ?? "")) {
      const { entry, file, inputs } = follow(fetched, child.path);
      const name = childOf(prefix, child.name);
      // A link back to a folder above leads nowhere new.
      const isLoop = entry?.kind === "directory" && folders.includes(entry.path);
      if (found.push({ entry: isLoop ? undefined : entry, file, inputs, name }) > MAX_SOURCE_FILES) {
        throw limitFault(`${directory || "."} holds more than ${MAX_SOURCE_FILES} files`);
      }
      if (entry?.kind === "directory" && !isLoop && enters(name)) list([...folders, entry.path], name);
    }
  };
  list([directory], "");
  return found;
}

/** The paths that a doublestar pattern matches, in its order: a folder's own entries before its subfolders'. */
export function expandGlob(fetched: Fetched, pattern: string): string[] {
  const base = fixedPartOf(pattern);
  const start = fetched.snapshot.resolve(base);
  if (start?.kind !== "directory") return [];
  const depth = pattern.includes("**") ? Infinity : pattern.split("/").length;
  const sortKey = (path: string): string => `${parentOf(path).replaceAll("/", "\x01")}\0${path}`;
  return listRecursively(fetched, start.path, (name) => childOf(base, name).split("/").length < depth)
    .map(({ name }) => childOf(base, name))
    .filter((path) => matchesArgoDoublestar(pattern, path))
    .sort((a, b) => compareBytes(sortKey(a), sortKey(b)));
}
