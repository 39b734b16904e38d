import { Octokit } from "@octokit/rest";
import { MAX_SILENCE_MS } from "../support/limits.ts";
import { withGitHubRetries } from "./retry.ts";

type RequestHeaders = Readonly<Record<string, string | undefined>>;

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
  return { api: openApi({ apiUrl, fetch, headers: { authorization: `token ${token}` } }), repository };
}

/** A JSON client with time limits, retries and pages by `Link` headers, which the other forges have too. */
export function openApi({
  apiUrl,
  fetch,
  headers,
}: Pick<GitHubOptions, "apiUrl" | "fetch"> & { readonly headers: RequestHeaders }): Octokit {
  const silent = (): void => {};
  const api = new Octokit({
    baseUrl: apiUrl,
    userAgent: "wetdiff",
    request: { fetch },
    // Callers say what a failure means. Octokit's own lines would also put the server's text in the log unguarded.
    log: { debug: silent, info: silent, warn: silent, error: silent },
  });
  api.hook.wrap("request", (send, options) =>
    withGitHubRetries(
      async () => {
        Object.assign(options.headers, headers);
        options.request = { ...options.request, signal: AbortSignal.timeout(MAX_SILENCE_MS) };
        return send(options);
      },
      { repeatable: options.request.repeatable !== false },
    ),
  );
  return api;
}
