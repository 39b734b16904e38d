// What a CI job's variables say about its forge, its repository and its change.

import { fetch as send, type RequestInit } from "undici";
import type { GitToken } from "../git/command.ts";
import { openGitHub } from "../github/client.ts";
import type { Environment, Host } from "../model/host.ts";
import { connectionsFor, type TlsFiles } from "../remote/transport/connections.ts";
import { UsageError } from "../support/errors.ts";
import { stringAt, valueAt } from "../support/json.ts";
import { readTextFile } from "../system/files.ts";
import type { Commits } from "./commits.ts";
import type { Forge } from "./forge.ts";
import { giteaRunUrl, isGiteaApi, openGiteaForge } from "./gitea.ts";
import { openGitLabForge } from "./gitlab.ts";

export interface Pipeline {
  /** The commit that results are about: for a pull request, its head. */
  readonly commit: string;
  /** Absent in a pipeline for a branch. */
  readonly pullRequest?: Forge;
  /** The branch that the change lands on. */
  readonly targetBranch: string | undefined;
  readonly defaultBranch: string | undefined;
  /** The forge's merge of the change. In a merge train its base is the change ahead, and otherwise a branch's commit. */
  readonly testMerge?: Commits & { readonly isInTrain: boolean };
  /** The job runs in a fork, whose copy of the target branch may be old. This was the base of the forge's diff. */
  readonly baseInFork?: string;
  /** The folder that the repository is checked out in. */
  readonly checkout: string;
  /** For this repository, and the last login tried for others on the forge. */
  readonly gitToken: GitToken;
  readonly isPublic: boolean;
  readonly runUrl: string;
  /** A commit's page is under this address. */
  readonly commitsUrl: string;
  /** Where GitLab's Code Quality report goes. */
  readonly codeQualityFile?: string;
}

export async function readPipeline(host: Host): Promise<Pipeline> {
  const { env } = host;
  if (env.GITLAB_CI) return readGitLabPipeline(env, gitLabFetch(host));
  if (isGiteaApi(env.GITHUB_API_URL ?? "")) return readGiteaPipeline(env, fetchWith({}, host));
  const remedy = env.GITHUB_ACTIONS ? "On GitHub, use the Action." : "Elsewhere, use `wetdiff diff`.";
  throw new UsageError(`This is no job of GitLab CI, Gitea Actions or Forgejo Actions. ${remedy}`);
}

/** A `fetch` that knows the job's proxy. */
function fetchWith(tls: TlsFiles, host: Host): unknown {
  return (url: string, init: RequestInit) =>
    send(url, { ...init, dispatcher: connectionsFor(new URL(url), tls, host) });
}

/** GitLab's runner passes on the certificates with which it reaches the server. Its authority adds to the usual ones. */
function gitLabFetch(host: Host): unknown {
  const { SSL_CERT_FILE, CI_SERVER_TLS_CA_FILE, CI_SERVER_TLS_CERT_FILE, CI_SERVER_TLS_KEY_FILE } = host.env;
  const env = { ...host.env, SSL_CERT_FILE: CI_SERVER_TLS_CA_FILE || SSL_CERT_FILE };
  return fetchWith({ certFile: CI_SERVER_TLS_CERT_FILE, keyFile: CI_SERVER_TLS_KEY_FILE }, { ...host, env });
}

function readGitLabPipeline(env: Environment, fetch: unknown): Pipeline {
  const head = required(env, "CI_COMMIT_SHA");
  // Set only for merged results and merge trains, where the pipeline's commit is a test merge.
  const source = env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA;
  const commit = source || head;
  const [checkout, jobToken] = [required(env, "CI_PROJECT_DIR"), required(env, "CI_JOB_TOKEN")];
  const branch = {
    commit,
    targetBranch: env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME ?? env.CI_COMMIT_BRANCH,
    defaultBranch: env.CI_DEFAULT_BRANCH,
    checkout,
    gitToken: { serverUrl: required(env, "CI_SERVER_URL"), username: "gitlab-ci-token", token: jobToken },
    isPublic: env.CI_PROJECT_VISIBILITY !== "private",
    runUrl: required(env, "CI_JOB_URL"),
    commitsUrl: `${required(env, "CI_PROJECT_URL")}/-/commit`,
    codeQualityFile: `${checkout}/gl-code-quality-report.json`,
  };
  if (!env.CI_MERGE_REQUEST_IID) return branch;
  const project = required(env, "CI_MERGE_REQUEST_PROJECT_ID");
  const isFork = project !== env.CI_PROJECT_ID;
  const isInTrain = env.CI_MERGE_REQUEST_EVENT_TYPE === "merge_train";
  const tokens = { token: env.WETDIFF_TOKEN || undefined, jobToken };
  const options = { apiUrl: required(env, "CI_API_V4_URL"), project, ...tokens, fetch };
  return {
    ...branch,
    pullRequest: openGitLabForge(options, Number(env.CI_MERGE_REQUEST_IID)),
    testMerge: source ? { base: required(env, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), head, isInTrain } : undefined,
    baseInFork: isFork ? required(env, "CI_MERGE_REQUEST_DIFF_BASE_SHA") : undefined,
  };
}

async function readGiteaPipeline(env: Environment, fetch: unknown): Promise<Pipeline> {
  const event: unknown = JSON.parse(await readTextFile(required(env, "GITHUB_EVENT_PATH")));
  const [serverUrl, slug] = [required(env, "GITHUB_SERVER_URL").replace(/\/$/, ""), required(env, "GITHUB_REPOSITORY")];
  const [owner = "", repo = ""] = slug.split("/");
  const token = required(env, "WETDIFF_TOKEN", "Set it to the job's token, as the workflow of `wetdiff init` does.");
  const apiUrl = required(env, "GITHUB_API_URL").replace(/\/$/, "");
  const api = openGitHub({ apiUrl, token, repository: { owner, repo }, fetch });
  // The runner may know the server by an address that only it can reach.
  const repositoryUrl = stringAt(event, "repository", "html_url") ?? `${serverUrl}/${slug}`;
  const number = valueAt(event, "pull_request", "number");
  const commit = stringAt(event, "pull_request", "head", "sha") ?? required(env, "GITHUB_SHA");
  return {
    commit,
    pullRequest: typeof number === "number" ? openGiteaForge(api, number) : undefined,
    targetBranch:
      stringAt(event, "pull_request", "base", "ref") ?? /^refs\/heads\/(.+)/.exec(env.GITHUB_REF ?? "")?.[1],
    defaultBranch: stringAt(event, "repository", "default_branch"),
    checkout: env.GITHUB_WORKSPACE ?? ".",
    gitToken: { serverUrl, token },
    isPublic: valueAt(event, "repository", "private") !== true,
    runUrl: await giteaRunUrl(api, repositoryUrl, env),
    commitsUrl: `${repositoryUrl}/commit`,
  };
}

function required(env: Environment, name: string, remedy = "The CI system sets it: pass it on to wetdiff."): string {
  const value = env[name];
  if (!value) throw new UsageError(`The variable ${name} is not set. ${remedy}`);
  return value;
}
