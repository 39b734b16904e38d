import fs from "node:fs/promises";
import { fetch, type RequestInit } from "undici";
import { allowancesIn, parseAllowFlag } from "../checks/allowances.ts";
import { renderCodeQuality } from "../forges/code-quality.ts";
import type { Comment } from "../forges/comment.ts";
import { type Commits, mergeIntoBranch } from "../forges/commits.ts";
import type { Forge, PullRequest } from "../forges/forge.ts";
import { toHeadLines } from "../forges/head-lines.ts";
import { type Pipeline, readPipeline } from "../forges/pipeline.ts";
import { publishReview } from "../forges/publish.ts";
import { deservesComment, failureMarkdown } from "../forges/report.ts";
import { type Suggestion, suggestionsOf } from "../forges/suggestions.ts";
import { openOrigin } from "../git/origin.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import type { Host } from "../model/host.ts";
import type { Plan } from "../model/plan.ts";
import { planChange } from "../plan/plan-change.ts";
import { connectionsFor } from "../remote/transport/connections.ts";
import { renderMarkdown } from "../report/markdown/index.ts";
import { printable } from "../report/printable.ts";
import { messageOf, UsageError } from "../support/errors.ts";
import { openHost } from "../system/host.ts";
import type { GateFlags, SharedFlags } from "./flags.ts";
import { printPlan } from "./plan-report.ts";
import { withOptions } from "./run-options.ts";
import { printAndSetStatus, type Terminal } from "./terminal.ts";

interface CiFlags extends SharedFlags, GateFlags {
  readonly comment: boolean;
  readonly commentId?: string;
}

/** One run of `wetdiff ci` for a pull request. */
interface CiRun {
  readonly flags: CiFlags;
  readonly terminal: Terminal;
  readonly host: Host;
  readonly pipeline: Pipeline;
  readonly forge: Forge;
  readonly started: number;
}

export async function run(flags: CiFlags, terminal: Terminal): Promise<void> {
  const { env, signal } = terminal;
  const host = openHost({ env, signal });
  try {
    const pipeline = await readPipeline(env, (url: string, init: RequestInit) =>
      fetch(url, { ...init, dispatcher: connectionsFor(new URL(url), {}, host) }),
    );
    const forge = pipeline.pullRequest;
    await (forge ? review({ flags, terminal, host, pipeline, forge, started: Date.now() }) : skip(pipeline, terminal));
  } finally {
    host.close();
  }
}

/** GitLab shows a merge request's Code Quality report only if the target branch has one to compare it with. */
async function skip({ targetBranch, defaultBranch, codeQualityFile }: Pipeline, terminal: Terminal): Promise<void> {
  // A pass here could be taken for a check of the branch's pull request.
  if (targetBranch === undefined || targetBranch !== defaultBranch) {
    throw new UsageError("This pipeline is for no pull request. Run the job on the events that `wetdiff init` writes.");
  }
  if (codeQualityFile) await fs.writeFile(codeQualityFile, renderCodeQuality([]));
  printAndSetStatus(terminal, "This pipeline is for the default branch, so there is no change to check.");
}

async function review(ci: CiRun): Promise<void> {
  const { flags, terminal, pipeline } = ci;
  const { commit, runUrl, commitUrl, codeQualityFile } = pipeline;
  try {
    const { plan, description, suggestions } = await planPullRequest(ci);
    if (codeQualityFile) await fs.writeFile(codeQualityFile, renderCodeQuality(plan.findings));
    await printPlan(plan, flags.format, terminal);
    const text = (previousComment: string): string =>
      renderMarkdown(plan, { reportUrl: runUrl, commitUrl, previousComment });
    await publish(ci, { text, description, create: deservesComment(plan) }, suggestions);
  } catch (error) {
    // An earlier run's verdict must not stay standing.
    await publish(ci, { text: () => failureMarkdown(messageOf(error), { commit, runUrl }), create: true });
    throw error;
  }
}

async function planPullRequest(ci: CiRun): Promise<{ plan: Plan; description?: string; suggestions: Suggestion[] }> {
  const { flags, terminal, host, pipeline, forge } = ci;
  const { commit, gitToken, defaultBranch } = pipeline;
  const allow = flags.allow?.map(parseAllowFlag) ?? [];
  const notes: string[] = [];
  // A retried job has the variables of its first try, so the forge is asked how the pull request stands now.
  const current = await forge.read().catch((error: unknown): Partial<PullRequest> => {
    notes.push(`The description and labels were not read, so they accept nothing: ${forge.explain(error)}`);
    return {};
  });
  const { description, labels } = current;
  const targetBranch = flags.targetBranch ?? current.targetBranch ?? pipeline.targetBranch ?? "";
  const repository = await openRepository(flags.repo, host, { token: gitToken });
  const commits = await findCommits(pipeline, targetBranch, repository);
  const made = await withOptions(flags, terminal, (options) =>
    planChange({
      ...options,
      ...commits,
      targetBranch,
      defaultBranch,
      allow: [...allow, ...allowancesIn(description ?? "")],
      labels,
      failOn: flags.failOn,
      publicReport: pipeline.isPublic,
      gitToken,
    }),
  );
  const findings = await toHeadLines(made.findings, { repository, merge: commits.head, head: commit });
  const plan = { ...made, head: commit, findings, notes: [...made.notes, ...notes] };
  return { plan, description, suggestions: await suggestionsOf(plan, repository) };
}

async function findCommits(pipeline: Pipeline, targetBranch: string, repository: Repository): Promise<Commits> {
  const { commits, commit } = pipeline;
  if (!commits) return mergeIntoBranch(repository, targetBranch, commit);
  if (targetBranch !== pipeline.targetBranch) {
    throw new UsageError(`This pipeline was made for ${pipeline.targetBranch}, not ${targetBranch}. Run a new one.`);
  }
  // `--offline` is about sources. A shallow clone lacks the base all the same.
  await openOrigin(repository).fetch(commits.base);
  return commits;
}

/** What cannot be published never changes the exit status. */
async function publish(
  { flags, terminal, pipeline, forge, started }: CiRun,
  content: Pick<Comment, "text" | "description" | "create">,
  suggestions?: readonly Suggestion[],
): Promise<void> {
  if (!flags.comment) return;
  const comment = { ...content, id: flags.commentId ?? "", commit: pipeline.commit, started };
  const { warning } = await publishReview(forge, comment, suggestions);
  if (warning) terminal.stderr.write(`wetdiff: ${printable(warning)}\n`);
}
