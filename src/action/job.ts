import os from "node:os";
import * as core from "@actions/core";
import { context } from "@actions/github";
import { defaults } from "@actions/github/lib/utils";
import { giteaRunUrl, isGiteaApi } from "../forges/gitea.ts";
import { type GitHub, openGitHub } from "../github/client.ts";
import type { Environment } from "../model/host.ts";
import { stringAt, valueAt } from "../support/json.ts";
import { type Event, readEvent } from "./event.ts";
import { type PublishInputs, readPublishInputs } from "./inputs.ts";

/** All that the runner tells one step. */
export interface Job {
  readonly inputs: PublishInputs;
  readonly event: Event;
  readonly eventName: string;
  /** The ref that the run belongs to, such as `refs/pull/7/merge`. */
  readonly ref: string;
  readonly github: GitHub;
  readonly serverUrl: string;
  readonly isEnterpriseServer: boolean;
  readonly repositoryUrl: string;
  readonly defaultBranch: string | undefined;
  readonly isPublic: boolean;
  readonly runUrl: string;
  /** Counted from 1. A re-run replays the first attempt's event. */
  readonly attempt: number;
  /** When the main step started, in epoch milliseconds. */
  readonly started: number;
  /** The runner empties this folder when the job ends. */
  readonly temporary: string;
  readonly env: Environment;
  readonly signal: AbortSignal;
}

export async function openJob({ env, signal, started }: Pick<Job, "env" | "signal" | "started">): Promise<Job> {
  const inputs = readPublishInputs();
  core.setSecret(inputs.token);
  const { apiUrl, payload, repo } = context;
  // Gitea's ends in a slash.
  const serverUrl = context.serverUrl.replace(/\/$/, "");
  const github = openGitHub({ apiUrl, token: inputs.token, repository: repo, fetch: defaults.request?.fetch });
  // A runner of Gitea's may know the server by an address that only it can reach.
  const repositoryUrl = stringAt(payload, "repository", "html_url") ?? `${serverUrl}/${repo.owner}/${repo.repo}`;
  return {
    inputs,
    event: readEvent(context),
    eventName: context.eventName,
    ref: context.ref,
    github,
    serverUrl,
    isEnterpriseServer: apiUrl.endsWith("/api/v3"),
    repositoryUrl,
    defaultBranch: stringAt(payload, "repository", "default_branch"),
    isPublic: valueAt(payload, "repository", "private") !== true,
    runUrl: isGiteaApi(apiUrl)
      ? await giteaRunUrl(github, repositoryUrl, env)
      : `${repositoryUrl}/actions/runs/${context.runId}`,
    attempt: context.runAttempt,
    started,
    temporary: env.RUNNER_TEMP ?? os.tmpdir(),
    env,
    signal,
  };
}

/** The `comment-id` as the end of a file's name or a cache's key. */
export function idSuffix({ inputs: { commentId } }: Job): string {
  return commentId && `-${encodeURIComponent(commentId).replaceAll("*", "%2A")}`;
}
