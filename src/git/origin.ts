import pLimit from "p-limit";
import { UsageError } from "../support/errors.ts";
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
  /** Fetches these commits. In a shallow clone, also so many commits of their history, or all of it. */
  deepen(commits: readonly string[], depth: number | "all"): Promise<void>;
}

export const FETCH_FLAGS = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];

/** What git documents as a depth without end. `--unshallow` fails if an earlier fetch has completed the history. */
const WHOLE_HISTORY = 2 ** 31 - 1;

export function openOrigin(repository: Repository): OriginRemote {
  // Two fetches into a shallow clone would fight over its lock.
  const inTurn = pLimit(1);
  const fetches = new Map<string, Promise<string | undefined>>();
  // Whoever calls has decided that the network may be used.
  const options = { env: { GIT_ALLOW_PROTOCOL: undefined } };
  const fetchError: OriginRemote["fetchError"] = (commit) =>
    memoize(fetches, commit, () =>
      inTurn(async () => {
        if (await repository.commitOf(commit)) return undefined;
        const depth = repository.isShallow ? ["--depth=1"] : [];
        const { code, stderr } = await repository.git(["fetch", ...FETCH_FLAGS, ...depth, "origin", commit], options);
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
    deepen: (commits, depth) =>
      inTurn(async () => {
        const limit = repository.isShallow ? [`--depth=${depth === "all" ? WHOLE_HISTORY : depth}`] : [];
        const args = ["fetch", ...FETCH_FLAGS, ...limit, "origin", ...commits];
        const { code, stderr } = await repository.git(args, options);
        if (code !== 0) throw new UsageError(`The history was not fetched (${causeIn(stderr)}). Run again.`);
      }),
  };
}
