// Gitea and Forgejo. Their pull requests and comments have GitHub's routes. They have no GraphQL, no check runs and no
// suggested changes.

import type { GitHub } from "../github/client.ts";
import { explainFailure, failureOf } from "../github/failure.ts";
import { readPullRequest } from "../github/pull-request.ts";
import { SENT_ONCE } from "../github/retry.ts";
import type { Environment } from "../model/host.ts";
import { once } from "../support/memo.ts";
import type { Forge } from "./forge.ts";
import { openGitHubForge } from "./github.ts";

/** The author of what a job's own token writes: `gitea-actions` or `forgejo-actions`. */
const ACTIONS_USER_ID = -2;

/** Their runners set GitHub's variables, so the API's address tells them apart: GitHub has never had a v1 there. */
export function isGiteaApi(apiUrl: string): boolean {
  return /\/api\/v1\/?$/.test(apiUrl);
}

/** A run's page goes by its id from Gitea 1.26, and by its number before that and on Forgejo. So the server is asked. */
export async function giteaRunUrl(
  { api, repository }: GitHub,
  repositoryUrl: string,
  env: Environment,
): Promise<string> {
  const run = { ...repository, run_id: Number(env.GITHUB_RUN_ID), request: SENT_ONCE };
  const found = await api.actions.getWorkflowRun(run).catch(() => undefined);
  // Only older servers lack the route.
  return found?.data.html_url ?? `${repositoryUrl}/actions/runs/${env.GITHUB_RUN_NUMBER ?? ""}`;
}

export function openGiteaForge(gitea: GitHub, number: number): Forge {
  const { api, repository } = gitea;
  const issue = { ...repository, issue_number: number };
  const tokenUser = once(() => ownId(gitea));
  // A token without the scope `read:user` learns who it is only from a comment that it has written.
  let author: number | undefined;
  return {
    read: () => readPullRequest(gitea, number),
    comments: {
      ...openGitHubForge(gitea, number).comments,
      async list(marker) {
        // This route has no pages.
        const marked = (await api.issues.listComments(issue)).data.filter(({ body }) => body?.startsWith(marker));
        const own = marked.length > 0 ? (author ?? (await tokenUser())) : undefined;
        return marked.filter(({ user }) => user?.id === own).map(({ id, body = "" }) => ({ id, body }));
      },
      async create(body) {
        author = (await api.issues.createComment({ ...issue, body, request: SENT_ONCE })).data.user?.id;
      },
    },
    explain: (error) =>
      explainFailure(error, "write:issue", "Gitea") +
      (failureOf(error) === "permission" ? " For a job's own token that is `pull-requests: write`." : ""),
  };
}

async function ownId({ api }: GitHub): Promise<number> {
  try {
    return Number((await api.users.getAuthenticated()).data.id);
  } catch (error) {
    if (failureOf(error) === "transient") throw error;
    return ACTIONS_USER_ID;
  }
}
