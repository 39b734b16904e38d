import * as core from "@actions/core";
import type { Environment } from "../model/host.ts";
import { messageOf, UsageError } from "../support/errors.ts";
import { publishForkPlan } from "./fork.ts";
import { openJob } from "./job.ts";
import { planJob, type Planned } from "./plan.ts";
import { publishFailure, publishPlan } from "./publish.ts";
import { readStoredPlan } from "./stored-plans.ts";

/** One run of the Action's main step, or of its post step when the main one never finished. */
export async function runAction(env: Environment, signal: AbortSignal): Promise<Planned | void> {
  const unfinished = Number(core.getState("started"));
  const job = await openJob({ env, signal, started: unfinished || Date.now() });
  if (job.event.kind === "workflow-run") return publishForkPlan(job, job.event);
  if (unfinished)
    return publishFailure(job, "The step was killed, perhaps for its memory or its time. Re-run the job.");

  try {
    core.saveState("started", job.started);
    const { plans } = job.inputs;
    const planned = plans === undefined ? await planJob(job) : { plan: await readStoredPlan(plans, job.event.commit) };
    await publishPlan(job, planned);
    return planned;
  } catch (error) {
    if (!(error instanceof UsageError) && error instanceof Error) core.debug(String(error.stack));
    return publishFailure(job, messageOf(signal.aborted ? signal.reason : error));
  }
}
