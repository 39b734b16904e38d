import { git } from "../../support/repository.ts";
import type { Hub } from "./hub.ts";

/** What GitHub tells a run of the event that started it. */
export interface Trigger {
  name: string;
  ref: string;
  sha: string;
  payload: Record<string, unknown>;
}

const repository = { default_branch: "main", private: true };

/** The branch `change` is pushed to its pull request. The event names `staleBase` as the base, as GitHub's may. */
export function pullRequest(hub: Hub, { staleBase = "main", body = "" } = {}): Trigger {
  hub.pullRequest.head.sha = git(hub.repository, "rev-parse", "change");
  const base = { ref: "main", sha: git(hub.repository, "rev-parse", staleBase) };
  const payload = { repository, pull_request: structuredClone({ ...hub.pullRequest, number: 7, body, base }) };
  return { name: "pull_request", ref: "refs/pull/7/merge", sha: testMerge(hub), payload };
}

export function mergeGroup(hub: Hub): Trigger {
  const [base, sha] = [git(hub.repository, "rev-parse", "main"), testMerge(hub)];
  const ref = `refs/heads/gh-readonly-queue/main/pr-7-${base}`;
  const group = { base_ref: "refs/heads/main", base_sha: base, head_ref: ref, head_sha: sha };
  return { name: "merge_group", ref, sha, payload: { repository, merge_group: group } };
}

/** Moves main to `change`. */
export function push(hub: Hub, fields = {}): Trigger {
  const [before, sha] = ["main", "change"].map((name) => git(hub.repository, "rev-parse", name));
  git(hub.repository, "update-ref", "refs/heads/main", sha);
  return { name: "push", ref: "refs/heads/main", sha, payload: { repository, before, after: sha, ...fields } };
}

/** The pull request's own run has ended. */
export function workflowRun(hub: Hub, conclusion = "success"): Trigger {
  const { sha, repo } = hub.pullRequest.head;
  const run = {
    id: 99,
    head_sha: sha,
    head_branch: "change",
    head_repository: repo,
    html_url: `${hub.url}/example/fleet/actions/runs/99`,
    run_started_at: new Date().toISOString(),
    conclusion,
    pull_requests: [],
  };
  const main = git(hub.repository, "rev-parse", "main");
  return { name: "workflow_run", ref: "refs/heads/main", sha: main, payload: { repository, workflow_run: run } };
}

function testMerge({ repository: folder }: Hub) {
  const tree = git(folder, "merge-tree", "--write-tree", "main", "change");
  const merge = git(folder, "commit-tree", "-m", "Merge", "-p", "main", "-p", "change", tree);
  git(folder, "update-ref", "refs/pull/7/merge", merge);
  return merge;
}
