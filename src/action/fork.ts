import fs from "node:fs/promises";
import path from "node:path";
import * as core from "@actions/core";
import { type Comment, publishComment } from "../forges/comment.ts";
import { deservesComment, failureMarkdown } from "../forges/report.ts";
import { downloadArtifact } from "../github/artifacts.ts";
import { explainFailure } from "../github/failure.ts";
import { findPullRequest } from "../github/pull-request.ts";
import { renderMarkdown } from "../report/markdown/index.ts";
import { messageOf, UsageError } from "../support/errors.ts";
import { MAX_PLAN_BYTES } from "../support/limits.ts";
import type { Event } from "./event.ts";
import { forgeOf } from "./forge.ts";
import type { Job } from "./job.ts";
import { readStoredPlan } from "./stored-plans.ts";

type ForkRun = Extract<Event, { kind: "workflow-run" }>;

/** Why a run made no plan, where that is no fault. These replace an earlier verdict, but are not worth a new comment. */
const NOT_RUN = new Map([
  ["cancelled", "The run was cancelled."],
  ["action_required", "The run awaits a maintainer's approval."],
  ["skipped", "The run was skipped."],
]);

/**
 * Comments for a run whose own token could not. The fork wrote the plan, so it is only ever shown: the event says which
 * pull request it belongs to, and no check run comes of it, since one could stand in for a required check.
 */
export async function publishForkPlan(job: Job, run: ForkRun): Promise<void> {
  const { commentId } = job.inputs;
  const comment = { id: commentId, commit: run.commit, started: run.started, ...(await textOf(job, run)) };
  try {
    const pullRequest = await findPullRequest(job.github, run);
    if (pullRequest === undefined) return core.info("No open pull request stands at that commit any more.");
    core.info(`The comment is ${await publishComment(forgeOf(job, pullRequest), comment)}.`);
  } catch (cause) {
    throw new UsageError(`The comment was not published: ${explainFailure(cause, "pull-requests: write")}`, { cause });
  }
}

async function textOf(job: Job, run: ForkRun): Promise<Pick<Comment, "text" | "create">> {
  try {
    const plan = await readStoredPlan(job.inputs.plans ?? (await downloadPlans(job, run)), run.commit);
    const notes = [
      "The fork's own run made this plan. Trust it only as far as you trust its workflow files.",
      ...plan.notes,
    ];
    const links = { reportUrl: run.url, commitUrl: `${job.repositoryUrl}/commit/${run.commit}` };
    const text = (previousComment: string): string => renderMarkdown({ ...plan, notes }, { ...links, previousComment });
    return { text, create: deservesComment(plan) };
  } catch (error) {
    const notRun = NOT_RUN.get(run.conclusion);
    if (notRun === undefined) core.warning(messageOf(error));
    const text = failureMarkdown(notRun ?? messageOf(error), { commit: run.commit, runUrl: run.url });
    return { text: () => text, create: notRun === undefined };
  }
}

/** Gives a folder with the files of the run's artifact `wetdiff-plan`. The fork chose their names, so none is used. */
async function downloadPlans(job: Job, { runId }: ForkRun): Promise<string> {
  const artifact = { runId, name: "wetdiff-plan", maxBytes: MAX_PLAN_BYTES };
  const files = await downloadArtifact(job.github, artifact).catch((cause: unknown) => {
    if (cause instanceof UsageError) throw cause;
    throw new UsageError(`The run's plan was not downloaded: ${explainFailure(cause, "actions: read")}`, { cause });
  });
  const folder = await fs.mkdtemp(path.join(job.temporary, "wetdiff-plans-"));
  const plans = Object.entries(files).filter(([name]) => name.endsWith(".json"));
  for (const [index, [, bytes]] of plans.entries()) await fs.writeFile(path.join(folder, `${index}.json`), bytes);
  return folder;
}
