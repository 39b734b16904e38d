import pLimit from "p-limit";
import { memoize, once } from "../support/memo.ts";
import { causeIn } from "./command.ts";
import type { Repository } from "./repository.ts";

/** The remote `origin`, asked for what the clone lacks. Only objects are fetched: no ref of the user's moves. */
export interface OriginRemote {
  /** What `git ls-remote` prints of its branches and tags. Undefined when it cannot be reached. */
  listRefs(): Promise<string | undefined>;
  /** Whether the clone now has this commit, named by its full id. */
  fetch(commit: string): Promise<boolean>;
  /** Like `fetch`, but returns git's error message if it failed. */
  fetchError(commit: string): Promise<string | undefined>;
}

export function openOrigin(repository: Repository): OriginRemote {
  // Two fetches into a shallow clone would fight over its lock.
  const inTurn = pLimit(1);
  const fetches = new Map<string, Promise<string | undefined>>();
  const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
  // Whoever calls has decided that the network may be used.
  const options = { env: { GIT_ALLOW_PROTOCOL: undefined } };
  const fetchError: OriginRemote["fetchError"] = (commit) =>
    memoize(fetches, commit, () =>
      inTurn(async () => {
        if (await repository.commitOf(commit)) return undefined;
        const depth = repository.isShallow ? ["--depth=1"] : [];
        const { code, stderr } = await repository.git(["fetch", ...flags, ...depth, "origin", commit], options);
        return code === 0 ? undefined : causeIn(stderr);
      }),
    );
  return {
    listRefs: once(async () => {
      const { code, stdout } = await repository.git(["ls-remote", "--heads", "--tags", "origin"], options);
      return code === 0 ? stdout.toString() : undefined;
    }),
    fetch: async (commit) => (await fetchError(commit)) === undefined,
    fetchError,
  };
}
