import { stringAt } from "../support/json.ts";
import type { GitHub } from "./client.ts";

export interface PullRequest {
  readonly description: string;
  readonly labels: readonly string[];
  /** Its head commit. */
  readonly commit: string;
  readonly targetBranch?: string;
  /** Where its head parted from that branch, if the forge says so. */
  readonly mergeBase?: string;
}

/** The pull request as it stands now. A re-run's event holds it as it once stood. */
export async function readPullRequest({ api, repository }: GitHub, number: number): Promise<PullRequest> {
  const { data } = await api.pulls.get({ ...repository, pull_number: number });
  return {
    description: data.body ?? "",
    labels: data.labels.map(({ name }) => name),
    commit: data.head.sha,
    targetBranch: stringAt(data, "base", "ref"),
  };
}

/** The number of the open pull request from that branch at that commit. A fork's `workflow_run` event names none. */
export async function findPullRequest(
  { api, repository }: GitHub,
  head: { readonly slug: string; readonly branch: string; readonly commit: string },
): Promise<number | undefined> {
  const [owner] = head.slug.split("/");
  const filter = { state: "open", head: `${owner}:${head.branch}`, per_page: 100 } as const;
  const open = await api.paginate(api.pulls.list, { ...repository, ...filter });
  return open.find((found) => found.head.sha === head.commit && found.head.repo?.full_name === head.slug)?.number;
}

/** Where two commits parted, which a shallow checkout cannot tell. */
export async function readMergeBase({ api, repository }: GitHub, base: string, head: string): Promise<string> {
  const comparison = { ...repository, basehead: `${base}...${head}`, per_page: 1 };
  return (await api.repos.compareCommitsWithBasehead(comparison)).data.merge_base_commit.sha;
}
