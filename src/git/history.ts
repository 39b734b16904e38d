import { UsageError } from "../support/errors.ts";
import { commonAncestor } from "./merge.ts";
import type { Repository } from "./repository.ts";

/** The URLs of all the remotes, as written and as any `insteadOf` spells them out, less the token that CI may add. */
export async function remoteUrls(repository: Repository): Promise<string[]> {
  const keys = String.raw`^(remote\..*\.url|url\..*\.insteadof)$`;
  const listing = (await repository.git(["config", "--get-regexp", keys])).stdout.toString();
  const urls = [...listing.matchAll(/^remote\.\S+ (.+)$/gm)].map(([, url = ""]) => url);
  if (/^url\./m.test(listing)) {
    const expanded = (await repository.git(["remote", "--verbose"])).stdout.toString();
    urls.push(...[...expanded.matchAll(/\t(.+) \(fetch\)/g)].map(([, url = ""]) => url));
  }
  return [...new Set(urls.map((url) => url.replace(/^(https?:\/\/)[^/]*@/i, "$1")))];
}

/** `origin/HEAD`, else main, else master; in a bare repository, its own HEAD. */
export async function findDefaultBranch(repository: Repository): Promise<string | undefined> {
  const pointsTo = async (ref: string): Promise<string> => {
    const { stdout } = await repository.git(["symbolic-ref", "--quiet", ref]);
    return stdout
      .toString()
      .trim()
      .replace(/^refs\/(heads|remotes\/origin)\//, "");
  };
  const named = (await pointsTo("refs/remotes/origin/HEAD")) || (repository.isBare ? await pointsTo("HEAD") : "");
  for (const name of [named, "main", "master"]) if (name && (await branchTip(repository, name))) return name;
  return undefined;
}

/** Origin's branch of that name, else the local one. */
export async function branchTip(repository: Repository, name: string): Promise<string | undefined> {
  if (!isRefName(name)) return undefined;
  return (await repository.commitOf(`refs/remotes/origin/${name}`)) ?? repository.commitOf(`refs/heads/${name}`);
}

/** Git would read anything else, such as `main~1`, as an expression. */
export function isRefName(name: string): boolean {
  return !/^-|[\s~^:?*[\\]|\.\.|@\{/.test(name);
}

export async function mergeBase(repository: Repository, head: string, branch: string): Promise<string> {
  const tip = await branchTip(repository, branch);
  if (!tip) throw new UsageError(`There is no branch ${branch} here. Fetch it, or pass --target-branch or --base.`);
  const base = await commonAncestor(repository, tip, head);
  if (base) return base;
  const remedy = repository.isShallow ? "Run `git fetch --unshallow`, or pass --base." : "Pass --base.";
  throw new UsageError(`The head has no commit in common with ${branch}. ${remedy}`);
}

export interface HistoryEntry {
  readonly commit: string;
  readonly parent: string;
  readonly subject: string;
}

/** The last commits along the first parents, newest first. The first commit of the history has no parent, and is left out. */
export async function firstParentHistory(repository: Repository, tip: string, count: number): Promise<HistoryEntry[]> {
  const args = ["rev-list", "--first-parent", `--max-count=${count}`, "--format=%H%x00%P%x00%s", tip];
  const { code, stdout, stderr } = await repository.git(args);
  if (code !== 0) throw new UsageError(`The history of ${tip} cannot be read: ${stderr.toString().trim()}`);
  const entries = stdout.toString().matchAll(/^(\w+)\0(\w+)[\w ]*\0(.*)$/gm);
  return [...entries].map(([, commit = "", parent = "", subject = ""]) => ({ commit, parent, subject }));
}
