import * as core from "@actions/core";
import { type Annotation, publishCheckRun } from "../github/check-run.ts";
import { publishComment } from "../github/comment.ts";
import { explainFailure } from "../github/failure.ts";
import { COMMENT_BUDGET, renderMarkdown } from "../report/markdown/index.ts";
import { printMarkdown } from "../report/markdown/print.ts";
import { renderText } from "../report/terminal.ts";
import { verdictSentence } from "../report/verdict.ts";
import { messageOf } from "../support/errors.ts";
import { annotateByCommands, annotationsOf } from "./annotations.ts";
import { deservesComment, failureMarkdown } from "./comment.ts";
import type { Job } from "./job.ts";
import { logUntrusted } from "./log.ts";
import { writeOutputs } from "./outputs.ts";
import type { Planned } from "./plan.ts";

/** GitHub drops a summary of over 1 MiB whole. The rest is left for what failed to publish. */
const SUMMARY_BUDGET = 1_000_000;

interface Report {
  readonly fails: boolean;
  /** One sentence of plain text. */
  readonly title: string;
  readonly markdown: (budget: number) => string;
  readonly annotations: readonly Annotation[];
  readonly deservesComment: boolean;
}

/** Publishes a plan everywhere, and fails the step unless it passed. What cannot be published never changes that. */
export async function publishPlan(job: Job, planned: Planned): Promise<void> {
  const { plan } = planned;
  logUntrusted(renderText(plan, { colour: true }));
  const htmlFile = await writeOutputs(job, planned);
  const isWorthReading = deservesComment(plan);
  const reportUrl = isWorthReading ? await uploadReport(job, htmlFile) : undefined;
  const links = { reportUrl: reportUrl ?? job.runUrl, commitUrl: `${job.repositoryUrl}/commit/${plan.head}` };
  await publish(job, {
    fails: plan.verdict !== "passed" && job.eventName !== "push",
    title: verdictSentence(plan),
    markdown: (budget) => renderMarkdown(plan, { budget, ...links }),
    annotations: plan.shard ? [] : annotationsOf(plan.findings),
    deservesComment: isWorthReading,
  });
}

/** Fails the step, and puts the cause wherever an earlier run may have left a verdict. */
export async function publishFailure(job: Job, message: string): Promise<void> {
  await publish(job, {
    fails: true,
    title: `wetdiff could not finish. ${message}`,
    markdown: () => failureMarkdown(message, { commit: job.event.commit, runUrl: job.runUrl }),
    annotations: [],
    // A run is often cancelled for a newer one. That is not worth a new comment.
    deservesComment: !job.signal.aborted,
  });
  // Last, since it throws on a full disk.
  core.setOutput("verdict", "incomplete");
}

async function publish(job: Job, report: Report): Promise<void> {
  if (report.fails) core.setFailed(report.title);
  const text = report.markdown(COMMENT_BUDGET);
  const problems = (await Promise.all([comment(job, report, text), annotate(job, report, text)])).flatMap(
    (problem) => problem ?? [],
  );
  for (const problem of problems) core.warning(problem);
  try {
    const warnings = printMarkdown(
      problems.map((prose) => ({ type: "paragraph", line: [{ mark: "doubtful" }, " ", { prose }] })),
    );
    await core.summary.addRaw(`${report.markdown(SUMMARY_BUDGET)}\n${warnings}`).write();
  } catch (error) {
    core.warning(`The job summary was not written: ${messageOf(error)}`);
  }
}

/** Publishes the comment. Gives a warning if that fails. */
async function comment(
  { github, event, inputs, started }: Job,
  report: Report,
  text: string,
): Promise<string | undefined> {
  if (!inputs.comment || event.kind !== "pull-request") return undefined;
  const { pullRequest, commit } = event;
  try {
    const outcome = await publishComment(github, {
      pullRequest,
      commit,
      id: inputs.commentId,
      started,
      text,
      create: report.deservesComment,
    });
    if (outcome === "superseded") core.info("A later commit or run has taken over, so the comment is left alone.");
    return undefined;
  } catch (error) {
    return `The comment was not published, and an earlier one may be out of date: ${explainFailure(error, "pull-requests: write")}`;
  }
}

/** Publishes the annotations. Gives a warning if the check run fails. */
async function annotate({ github, event, inputs }: Job, report: Report, summary: string): Promise<string | undefined> {
  const { title, annotations } = report;
  if (!inputs.checkRun) {
    annotateByCommands(annotations);
    return undefined;
  }
  // The name differs from the job's, so that nobody takes it for the required check.
  const name = inputs.commentId ? `wetdiff findings (${inputs.commentId})` : "wetdiff findings";
  try {
    const conclusion = report.fails ? "failure" : "success";
    await publishCheckRun(github, { name, commit: event.commit, conclusion, title, summary, annotations });
    return undefined;
  } catch (error) {
    annotateByCommands(annotations);
    return `The check run was not published, so only the worst findings are annotated: ${explainFailure(error, "checks: write")}`;
  }
}

async function uploadReport(job: Job, file: string): Promise<string | undefined> {
  // The toolkit's artifacts do not exist on Enterprise Server.
  if (!job.inputs.uploadReport || job.isEnterpriseServer) return undefined;
  try {
    const url = await (await import("./artifact.ts")).uploadFile(job, file);
    core.setOutput("report-url", url);
    return url;
  } catch (error) {
    core.warning(`The HTML report was not uploaded: ${messageOf(error)}`);
    return undefined;
  }
}
