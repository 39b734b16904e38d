import { Octokit } from "@octokit/rest";
import { MAX_SILENCE_MS } from "../support/limits.ts";
import { withGitHubRetries } from "./retry.ts";

/** GitHub's API, for one repository. */
export interface GitHub {
  readonly api: Octokit;
  /** Spread into a request's parameters. */
  readonly repository: { readonly owner: string; readonly repo: string };
}

export interface GitHubOptions {
  readonly apiUrl: string;
  readonly token: string;
  readonly repository: GitHub["repository"];
  /** Knows the runner's proxy. */
  readonly fetch: unknown;
}

export function openGitHub({ apiUrl, token, repository, fetch }: GitHubOptions): GitHub {
  const silent = (): void => {};
  const api = new Octokit({
    auth: token,
    baseUrl: apiUrl,
    userAgent: "wetdiff",
    request: { fetch },
    // Callers say what a failure means. Octokit's own lines would also put the server's text in the log unguarded.
    log: { debug: silent, info: silent, warn: silent, error: silent },
  });
  api.hook.wrap("request", (send, options) =>
    withGitHubRetries(
      async () => {
        options.request = { ...options.request, signal: AbortSignal.timeout(MAX_SILENCE_MS) };
        return send(options);
      },
      { repeatable: options.request.repeatable !== false },
    ),
  );
  return { api, repository };
}
