import type { context } from "@actions/github";
import { listAt, stringAt, valueAt } from "../support/json.ts";

/** What started the run. */
export type Event = Common &
  (
    | {
        readonly kind: "pull-request";
        readonly pullRequest: number;
        /** GitHub's test merge, except under `pull_request_target`. Undefined if wetdiff is to make the merge. */
        readonly merge: string | undefined;
        /** Some commit of the target branch, which may be older than the test merge's base. */
        readonly target: string;
        /** As they stood when the event fired. */
        readonly description: string;
        readonly labels: readonly string[];
      }
    | { readonly kind: "merge-queue"; readonly pullRequest: number | undefined; readonly base: string }
    /** A push, a schedule or a manual run. After a `forced` push, the earlier commit may be gone. */
    | { readonly kind: "branch"; readonly before: string | undefined; readonly forced: boolean }
    /** Another workflow's run has ended. A fork controls what that run made, but not what the event says of it. */
    | {
        readonly kind: "workflow-run";
        readonly runId: number;
        readonly slug: string;
        readonly branch: string;
        readonly url: string;
        readonly started: number;
        /** Such as `success`, `cancelled`, or `action_required` while it awaits approval. */
        readonly conclusion: string;
      }
  );

interface Common {
  /** The commit that results are about: for a pull request, its head. */
  readonly commit: string;
  /** The branch that the change lands on. */
  readonly targetBranch: string | undefined;
}

export function readEvent({ payload, sha, ref }: Pick<typeof context, "payload" | "sha" | "ref">): Event {
  const text = (...path: string[]): string => stringAt(payload, ...path) ?? "";
  if (payload.pull_request) {
    return {
      kind: "pull-request",
      commit: text("pull_request", "head", "sha"),
      targetBranch: text("pull_request", "base", "ref"),
      pullRequest: payload.pull_request.number,
      merge: sha,
      target: text("pull_request", "base", "sha"),
      description: text("pull_request", "body"),
      labels: listAt(payload, "pull_request", "labels").flatMap((label) => stringAt(label, "name") ?? []),
    };
  }
  if (payload.merge_group) {
    const number = /\/pr-(\d+)-\w+$/.exec(text("merge_group", "head_ref"))?.[1];
    return {
      kind: "merge-queue",
      commit: text("merge_group", "head_sha"),
      targetBranch: branchOf(text("merge_group", "base_ref")),
      pullRequest: number === undefined ? undefined : Number(number),
      base: text("merge_group", "base_sha"),
    };
  }
  if (payload.workflow_run) {
    return {
      kind: "workflow-run",
      commit: text("workflow_run", "head_sha"),
      targetBranch: undefined,
      runId: Number(valueAt(payload, "workflow_run", "id")),
      slug: text("workflow_run", "head_repository", "full_name"),
      branch: text("workflow_run", "head_branch"),
      url: text("workflow_run", "html_url"),
      started: Date.parse(text("workflow_run", "run_started_at")),
      conclusion: text("workflow_run", "conclusion"),
    };
  }
  // A new branch's earlier commit is all zeros.
  const before = /^0*$/.test(text("before")) ? undefined : text("before");
  return {
    kind: "branch",
    commit: sha,
    targetBranch: branchOf(ref),
    before,
    forced: valueAt(payload, "forced") === true,
  };
}

function branchOf(ref: string): string | undefined {
  return /^refs\/heads\/(.+)/.exec(ref)?.[1];
}
