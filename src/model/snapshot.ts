import type { Host } from "./host.ts";

export interface TreeEntry {
  /** From the snapshot's root, with `/` between names. The root is "". */
  readonly path: string;
  readonly name: string;
  readonly kind: "file" | "directory" | "symlink" | "submodule";
  /** The git object id, or another hash of the whole content: equal ids mean equal content, in any snapshot. */
  readonly id: string;
  readonly executable: boolean;
}

/** A read-only file tree: a commit of any repository, the working tree, or an unpacked chart or artifact. */
export interface Snapshot {
  /** The run that it belongs to. Its files can be read only until that run ends. */
  readonly host: Host;
  /** The entry itself, without following any symlink. Takes a normalised path. */
  entry(path: string): TreeEntry | undefined;
  /** Normalises a path and follows every symlink in it. Undefined if it dangles, loops or leaves the snapshot. */
  resolve(path: string): TreeEntry | undefined;
  /** A directory's entries, by name in byte order. */
  children(path: string): readonly TreeEntry[];
  /** Everything below a directory, depth first in byte order, directories included. Symlinks are not followed. */
  descendants(path: string): readonly TreeEntry[];
  /** Each symlink's path, with its target as written. */
  readonly links: ReadonlyMap<string, string>;
  /** The symlinks that are absolute or climb out. Argo CD refuses a repository that has one. */
  readonly escapingLinks: readonly string[];
  /** The content, from Git LFS if need be. Throws a NotEvaluatedError that names the file. */
  read(entry: TreeEntry): Promise<Buffer>;
  /** The bytes that git holds for a file: for one in Git LFS, those of its pointer. Throws like `read`. */
  size(entry: TreeEntry): Promise<number>;
  /** The content as UTF-8, less any BOM. */
  text(entry: TreeEntry): Promise<string>;
  /**
   * Writes these files or whole directories under `root`, at their own paths, along with what their symlinks lead to.
   * What this snapshot has already written under that root is not written again, and escaping symlinks never are.
   */
  checkout(paths: readonly string[], root: string): Promise<void>;
}
