import fs from "node:fs";
import path from "node:path";
import type { Environment, Host } from "../model/host.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { UsageError } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import type { Finished } from "../system/process.ts";
import { openBlobs } from "./blobs.ts";
import { type GitToken, runGit } from "./command.ts";
import type { FetchLfs } from "./lfs.ts";
import { openObjectReader } from "./objects.ts";
import { createSnapshot } from "./snapshot.ts";

export interface Repository {
  /** The top of the work tree, or the git directory where there is none. */
  readonly directory: string;
  readonly hasWorkTree: boolean;
  readonly isBare: boolean;
  readonly isShallow: boolean;
  /** The git directory's `objects` folder and index file. */
  readonly paths: { readonly objects: string; readonly index: string };
  git(args: readonly string[], options?: { env?: Environment; input?: string }): Promise<Finished>;
  /** The commit that a ref, an id or an expression such as `HEAD^` names. */
  commitOf(revision: string): Promise<string | undefined>;
  /** Takes the id of a commit or of a tree. */
  snapshot(commit: string): Promise<Snapshot>;
  /** The same repository, with these variables for every git command. */
  withEnvironment(env: Environment): Promise<Repository>;
}

const KINDS: Record<string, TreeEntry["kind"]> = { "040": "directory", "120": "symlink", "160": "submodule" };
/** Git itself checks none of these out, but a crafted tree can hold them. */
const UNSAFE_PATH = process.platform === "win32" ? /(^|\/)(\.\.?|\.git)(\/|$)|[\\:]/i : /(^|\/)(\.\.?|\.git)(\/|$)/i;

export async function openRepository(
  folder: string,
  host: Host,
  options: { token?: GitToken; env?: Environment; fetchLfs?: FetchLfs } = {},
): Promise<Repository> {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`There is no folder ${folder}. Name a git repository with --repo.`);
  const questions = ["--is-inside-work-tree", "--is-bare-repository", "--is-shallow-repository", "--absolute-git-dir"];
  const places = ["--git-path", "objects", "--git-path", "index", "--git-common-dir", "--show-cdup"];
  const found = await runGit(["rev-parse", ...questions, ...places], { host, cwd: folder });
  if (found.code !== 0) {
    const reason = found.stderr
      .trim()
      .replace(/^fatal: /, "")
      .split("\n")[0];
    const trusting = /git config .*safe\.directory.*/.exec(found.stderr)?.[0];
    const remedy = trusting
      ? `If you trust it, run: ${trusting}`
      : "Run wetdiff in a git clone, or name one with --repo.";
    throw new UsageError(`${path.resolve(folder)}: ${reason}. ${remedy}`);
  }
  const [inWorkTree, bare, shallow, gitDir = "", objects = "", index = "", commonDir = "", up = ""] = found.stdout
    .toString()
    .split("\n");
  const real = fs.realpathSync(folder);
  const directory = inWorkTree === "true" ? path.resolve(real, up) : gitDir;
  const common = { host, cwd: directory, ...options };
  const readObject = openObjectReader(common);
  const blobs = openBlobs({ ...common, readObject, gitDirectory: path.resolve(real, commonDir) });
  const snapshots = new Map<string, Promise<Snapshot>>();

  const readSnapshot = async (commit: string): Promise<Snapshot> => {
    const [listing, tree] = await Promise.all([
      runGit(["ls-tree", "-r", "-t", "-z", "--full-tree", commit], common),
      readObject(`${commit}^{tree}`),
    ]);
    if (listing.code !== 0 || !tree) {
      throw new UsageError(`The files of ${commit} cannot be listed: ${listing.stderr.trim()}. Fetch it again.`);
    }
    const root: TreeEntry = { path: "", name: "", kind: "directory", id: tree.id, executable: false };
    const entries = parseListing(listing.stdout.toString()).concat(root);
    return createSnapshot(host, entries, blobs.read, blobs.size);
  };

  const commitOf = async (revision: string): Promise<string | undefined> => {
    if (!revision.includes("@{")) return (await readObject(`${revision}^{commit}`))?.id;
    // An upstream or a reflog entry that does not exist would end the shared reader.
    const { code, stdout } = await runGit(
      ["rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`],
      common,
    );
    return code === 0 ? stdout.toString().trim() : undefined;
  };

  return {
    directory,
    hasWorkTree: inWorkTree === "true",
    isBare: bare === "true",
    isShallow: shallow === "true",
    paths: { objects: path.resolve(real, objects), index: path.resolve(real, index) },
    git: (args, extra) => runGit(args, { ...common, ...extra, env: { ...options.env, ...extra?.env } }),
    commitOf,
    snapshot: (commit) => memoize(snapshots, commit, () => readSnapshot(commit)),
    withEnvironment: (env) => openRepository(directory, host, { ...options, env }),
  };
}

/** Each record is `MODE TYPE ID`, a tab, and the path. */
function parseListing(listing: string): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (const record of listing.split("\0")) {
    const tab = record.indexOf("\t");
    const entryPath = record.slice(tab + 1);
    if (tab < 0 || UNSAFE_PATH.test(entryPath)) continue;
    entries.push({
      path: entryPath,
      name: entryPath.slice(entryPath.lastIndexOf("/") + 1),
      kind: KINDS[record.slice(0, 3)] ?? "file",
      id: record.slice(record.lastIndexOf(" ", tab) + 1, tab),
      executable: record.startsWith("100755"),
    });
  }
  return entries;
}
