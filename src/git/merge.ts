import type { Repository } from "./repository.ts";

/** Fixed, so that every shard of a run makes the very same commit. */
const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "wetdiff"],
    [`GIT_${role}_EMAIL`, "wetdiff@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

/** A merge commit that no ref points to. Undefined if the two conflict, or if git is older than 2.38. */
export async function mergeCommit(repository: Repository, base: string, head: string): Promise<string | undefined> {
  const merged = await repository.git(["merge-tree", "--write-tree", base, head]);
  if (merged.code !== 0) return undefined;
  const args = ["commit-tree", "--no-gpg-sign", "-m", "Merge", "-p", base, "-p", head, merged.stdout.toString().trim()];
  const { code, stdout } = await repository.git(args, { env: IDENTITY });
  return code === 0 ? stdout.toString().trim() : undefined;
}

/** The last commit that both have, as far as the clone's history shows. */
export async function commonAncestor(repository: Repository, one: string, other: string): Promise<string | undefined> {
  const { code, stdout } = await repository.git(["merge-base", one, other]);
  return code === 0 ? stdout.toString().trim() : undefined;
}

/** A commit counts as its own ancestor. */
export async function isAncestor(repository: Repository, earlier: string, later: string): Promise<boolean> {
  return (await commonAncestor(repository, earlier, later)) === earlier;
}
