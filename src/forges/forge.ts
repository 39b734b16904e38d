// The contract of a forge: GitHub, GitLab, or Gitea and Forgejo. GitLab's merge requests are called pull requests here.

import type { PullRequest } from "../github/pull-request.ts";

export type { PullRequest };

/** One pull request on one forge. */
export interface Forge {
  read(): Promise<PullRequest>;
  readonly comments: Comments;
  /** Absent where the forge cannot apply a suggested change. */
  readonly suggestions?: Suggestions;
  /** The cause of a failed write, and its remedy. */
  explain(error: unknown): string;
}

export interface StoredComment {
  /** A later comment has a higher id. */
  readonly id: number;
  readonly body: string;
}

export interface Comments {
  /** Those that start with the marker. Anyone can paste a marker, so they must be this token's too. */
  list(marker: string): Promise<StoredComment[]>;
  /** Sends one request and never repeats it, since one that failed may have been stored. */
  create(body: string): Promise<unknown>;
  update(id: number, body: string): Promise<unknown>;
  delete(id: number): Promise<unknown>;
}

/** Comments on a line of the diff. */
export interface Suggestions extends Pick<Comments, "list" | "delete"> {
  /** Like `Comments.create`. The forge refuses a line that its diff does not show. */
  create(
    body: string,
    place: { readonly commit: string; readonly file: string; readonly line: number },
  ): Promise<unknown>;
}
