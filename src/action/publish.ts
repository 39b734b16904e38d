import * as core from "@actions/core";
import { annotationsOf } from "../forges/annotations.ts";
import type { Comment, CommentContent } from "../forges/comment.ts";
import { publishReview } from "../forges/publish.ts";
import { deservesComment, failureMarkdown } from "../forges/report.ts";
import type { Suggestion } from "../forges/suggestions.ts";
import { type Annotation, publishCheckRun } from "../github/check-run.ts";
import { explainFailure } from "../github/failure.ts";
import type { Plan } from "../model/plan.ts";
import { type MarkdownOptions, renderMarkdown } from "../report/markdown/index.ts";
import { printMarkdown } from "../report/markdown/print.ts";
import { renderText } from "../report/terminal.ts";
import { verdictSentence } from "../report/verdict.ts";
import { messageOf } from "../support/errors.ts";
import { toJsonText } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { annotateByCommands } from "./annotations.ts";
import { forgeOf, isOnGitea } from "./forge.ts";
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
  readonly markdown: (options: MarkdownOptions) => string;
  readonly annotations: readonly Annotation[];
  /** The comment, with this link to the full report. */
  readonly comment: (link: MarkdownOptions) => Omit<Comment, "id" | "started">;
  readonly suggestions?: readonly Suggestion[];
  /** The HTML report, to upload. */
  readonly htmlFile?: string;
}

/** Publishes a plan everywhere, and fails the step unless it passed. What cannot be published never changes that. */
export async function publishPlan(job: Job, planned: Planned): Promise<void> {
  const { plan, planAgain, suggestions } = planned;
  logUntrusted(renderText(plan, { colour: true }));
  const htmlFile = await writeOutputs(job, planned);
  // The comment is published twice, the second time with the report's link.
  const laterPlans = new Map<string, Promise<Planned>>();
  await publish(job, {
    fails: plan.verdict !== "passed" && job.eventName !== "push",
    title: verdictSentence(plan),
    markdown: (options) => markdownOf(job, plan, options),
    annotations: plan.shard ? [] : annotationsOf(plan.findings),
    comment: (link) => ({
      ...commentOn(job, planned, link),
      commit: job.event.commit,
      planAgain:
        planAgain &&
        (async (now) => commentOn(job, await memoize(laterPlans, toJsonText(now), () => planAgain(now)), link)),
    }),
    suggestions,
    htmlFile: deservesComment(plan) ? htmlFile : undefined,
  });
}

function commentOn(job: Job, { plan, plannedWith }: Planned, link: MarkdownOptions): CommentContent {
  const text = (previousComment: string): string => markdownOf(job, plan, { ...link, previousComment });
  return { commit: plan.head, plannedWith, text, create: deservesComment(plan) };
}

function markdownOf({ runUrl, repositoryUrl }: Job, plan: Plan, options: MarkdownOptions): string {
  return renderMarkdown(plan, { reportUrl: runUrl, commitUrl: `${repositoryUrl}/commit/${plan.head}`, ...options });
}

/** Fails the step, and puts the cause wherever an earlier run may have left a verdict. */
export async function publishFailure(job: Job, message: string): Promise<void> {
  const { commit } = job.event;
  const markdown = (): string => failureMarkdown(message, { commit, runUrl: job.runUrl });
  await publish(job, {
    fails: true,
    title: `wetdiff could not finish. ${message}`,
    markdown,
    annotations: [],
    // A run is often cancelled for a newer one. That is not worth a new comment.
    comment: () => ({ commit, text: markdown, create: !job.signal.aborted }),
  });
  // Last, since it throws on a full disk.
  core.setOutput("verdict", "incomplete");
}

async function publish(job: Job, report: Report): Promise<void> {
  if (report.fails) core.setFailed(report.title);
  const comment = openComment(job, report);
  // The reviewer does not wait for the artifact service. The comment links to the run until the report is there.
  const [first, annotated, reportUrl] = await Promise.all([
    comment({}),
    annotate(job, report),
    report.htmlFile && uploadReport(job, report.htmlFile),
  ]);
  const link = reportUrl ? { reportUrl } : {};
  const commented = reportUrl && first === undefined ? await comment(link) : first;
  const problems = [commented, annotated].flatMap((problem) => problem ?? []);
  for (const problem of problems) core.warning(problem);
  try {
    const warnings = printMarkdown(
      problems.map((prose) => ({ type: "paragraph", line: [{ mark: "doubtful" }, " ", { prose }] })),
    );
    await core.summary.addRaw(`${report.markdown({ ...link, budget: SUMMARY_BUDGET })}\n${warnings}`).write();
  } catch (error) {
    core.warning(`The job summary was not written: ${messageOf(error)}`);
  }
}

/** A function that publishes the comment, and gives a warning if that fails. */
function openComment(job: Job, report: Report): (link: MarkdownOptions) => Promise<string | undefined> {
  const { event, inputs, started } = job;
  if (!inputs.comment || event.kind !== "pull-request") return async () => undefined;
  const forge = forgeOf(job, event.pullRequest);
  return async (link) => {
    const suggestions = link.reportUrl === undefined ? report.suggestions : undefined;
    const comment = { ...report.comment(link), id: inputs.commentId, started };
    const { isSuperseded, warning } = await publishReview(forge, comment, suggestions);
    if (isSuperseded) core.info("A later commit or run has taken over, so the comment is left alone.");
    return warning;
  };
}

/** Publishes the annotations. Gives a warning if the check run fails. */
async function annotate(job: Job, report: Report): Promise<string | undefined> {
  const { github, event, inputs } = job;
  const { title, annotations } = report;
  if (!inputs.checkRun || isOnGitea(job)) {
    annotateByCommands(annotations);
    return undefined;
  }
  // The name differs from the job's, so that nobody takes it for the required check.
  const name = inputs.commentId ? `wetdiff findings (${inputs.commentId})` : "wetdiff findings";
  try {
    const summary = report.markdown({});
    const conclusion = report.fails ? "failure" : "success";
    await publishCheckRun(github, { name, commit: event.commit, conclusion, title, summary, annotations });
    return undefined;
  } catch (error) {
    annotateByCommands(annotations);
    return `The check run was not published, so only the worst findings are annotated: ${explainFailure(error, "checks: write")}`;
  }
}

async function uploadReport(job: Job, file: string): Promise<string | undefined> {
  // The toolkit's artifacts do not exist on Enterprise Server or Gitea.
  if (!job.inputs.uploadReport || job.isEnterpriseServer || isOnGitea(job)) return undefined;
  try {
    const url = await (await import("./artifact.ts")).uploadFile(job, file);
    core.setOutput("report-url", url);
    return url;
  } catch (error) {
    core.warning(`The HTML report was not uploaded: ${messageOf(error)}`);
    return undefined;
  }
}
