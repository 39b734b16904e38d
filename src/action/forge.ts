import type { Forge } from "../forges/forge.ts";
import { isGiteaApi, openGiteaForge } from "../forges/gitea.ts";
import { openGitHubForge } from "../forges/github.ts";
import type { Job } from "./job.ts";

/** Gitea and Forgejo run GitHub's Actions too. */
export function isOnGitea({ env }: Job): boolean {
  return isGiteaApi(env.GITHUB_API_URL ?? "");
}

export function forgeOf(job: Job, pullRequest: number): Forge {
  return (isOnGitea(job) ? openGiteaForge : openGitHubForge)(job.github, pullRequest);
}
