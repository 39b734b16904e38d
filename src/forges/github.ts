import type { GitHub } from "../github/client.ts";
import { explainFailure } from "../github/failure.ts";
import { readPullRequest } from "../github/pull-request.ts";
import { SENT_ONCE } from "../github/retry.ts";
import { once } from "../support/memo.ts";
import type { Forge, StoredComment } from "./forge.ts";

const WORKFLOW_BOT = "github-actions[bot]";

type Listed = { readonly id: number; readonly body?: string; readonly user: { readonly login: string } | null };

export function openGitHubForge(github: GitHub, number: number): Forge {
  const { api, repository } = github;
  const login = once(() => ownLogin(github));
  const [issue, pull] = [
    { ...repository, issue_number: number },
    { ...repository, pull_number: number },
  ];
  async function ownAmong(listing: Promise<readonly Listed[]>, marker: string): Promise<StoredComment[]> {
    const [listed, own] = await Promise.all([listing, login()]);
    return listed
      .filter(({ body, user }) => body?.startsWith(marker) && [own, `${own}[bot]`].includes(user?.login ?? ""))
      .map(({ id, body = "" }) => ({ id, body }));
  }
  return {
    read: () => readPullRequest(github, number),
    comments: {
      list: (marker) => ownAmong(api.paginate(api.issues.listComments, { ...issue, per_page: 100 }), marker),
      create: (body) => api.issues.createComment({ ...issue, body, request: SENT_ONCE }),
      update: (id, body) => api.issues.updateComment({ ...repository, comment_id: id, body }),
      delete: (id) => api.issues.deleteComment({ ...repository, comment_id: id }),
    },
    suggestions: {
      list: (marker) => ownAmong(api.paginate(api.pulls.listReviewComments, { ...pull, per_page: 100 }), marker),
      async create(body, { commit, file, line }) {
        const place = { commit_id: commit, path: file, line, side: "RIGHT" } as const;
        await api.pulls.createReviewComment({ ...pull, ...place, body, request: SENT_ONCE });
      },
      delete: (id) => api.pulls.deleteReviewComment({ ...repository, comment_id: id }),
    },
    explain: (error) => explainFailure(error, "pull-requests: write"),
  };
}

/** REST's `/user` refuses an app's token, but GraphQL answers for every kind. */
async function ownLogin({ api }: GitHub): Promise<string> {
  try {
    return (await api.graphql<{ viewer: { login: string } }>("query { viewer { login } }")).viewer.login;
  } catch {
    return WORKFLOW_BOT;
  }
}
