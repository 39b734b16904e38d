import fs from "node:fs/promises";
import { allowancesIn, parseAllowFlag } from "../checks/allowances.ts";
import { parseRepoMap } from "../commands/option-values.ts";
import { renderCodeQuality } from "../forges/code-quality.ts";
import type { Comment, CommentContent } from "../forges/comment.ts";
import { type Commits, mergeIntoBranch, originRefs } from "../forges/commits.ts";
import type { Forge, PullRequest } from "../forges/forge.ts";
import { trustingCheckouts } from "../forges/git-environment.ts";
import { toHeadLines } from "../forges/head-lines.ts";
import { type Pipeline, readPipeline } from "../forges/pipeline.ts";
import { publishReview } from "../forges/publish.ts";
import { prefetchRenderers } from "../forges/renderers.ts";
import { deservesComment, failureMarkdown } from "../forges/report.ts";
import { type Suggestion, suggestionsOf } from "../forges/suggestions.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import type { Host } from "../model/host.ts";
import type { Plan } from "../model/plan.ts";
import { planChange } from "../plan/plan-change.ts";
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

interface Reviewed {
  readonly plan: Plan;
  readonly content: CommentContent;
  readonly suggestions: readonly Suggestion[];
}

export async function run(flags: CiFlags, terminal: Terminal): Promise<void> {
  const { signal } = terminal;
  const host = openHost({ env: terminal.env, signal });
  try {
    const pipeline = await readPipeline(host);
    const forge = pipeline.pullRequest;
    if (!forge) return await skip(pipeline, terminal);
    const mapped = (flags.repoMap ?? []).map((text) => parseRepoMap(text).directory);
    const env = trustingCheckouts([pipeline.checkout, flags.repo, ...mapped], host.env, host.scratch);
    await review({
      flags,
      terminal: { ...terminal, env },
      host: { ...host, env },
      pipeline,
      forge,
      started: Date.now(),
    });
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
  const { commit, runUrl, codeQualityFile } = pipeline;
  try {
    const { plan, content, suggestions } = await planPullRequest(ci, commit);
    if (codeQualityFile) await fs.writeFile(codeQualityFile, renderCodeQuality(plan.findings));
    await printPlan(plan, flags.format, terminal);
    const planAgain: Comment["planAgain"] = async (current) => (await planPullRequest(ci, current.commit)).content;
    await publish(ci, { ...content, planAgain }, suggestions);
  } catch (error) {
    // An earlier run's verdict must not stay standing.
    await publish(ci, { commit, text: () => failureMarkdown(messageOf(error), { commit, runUrl }), create: true });
    throw error;
  }
}

async function planPullRequest(ci: CiRun, commit: string): Promise<Reviewed> {
  const { flags, terminal, host, pipeline, forge } = ci;
  const { gitToken, defaultBranch } = pipeline;
  const allow = flags.allow?.map(parseAllowFlag) ?? [];
  const notes: string[] = [];
  // A retried job has the variables of its first try, so the forge is asked how the pull request stands now.
  const current = await forge.read().catch((error: unknown): PullRequest | undefined => {
    notes.push(`The description and labels were not read, so they accept nothing: ${forge.explain(error)}`);
    return undefined;
  });
  const targetBranch = flags.targetBranch ?? current?.targetBranch ?? pipeline.targetBranch ?? "";
  const repository = await openRepository(flags.repo, host, { token: gitToken });
  const made = await withOptions(flags, terminal, async (options) => {
    const [commits] = await Promise.all([
      findCommits(
        pipeline,
        { commit, targetBranch, mergeBase: current?.commit === commit ? current.mergeBase : undefined },
        repository,
      ),
      prefetchRenderers(repository, options),
    ]);
    return planChange({
      ...options,
      ...commits,
      targetBranch,
      defaultBranch,
      allow: [...allow, ...allowancesIn(current?.description ?? "")],
      labels: current?.labels,
      failOn: flags.failOn,
      publicReport: pipeline.isPublic,
      gitToken,
    });
  });
  const findings = await toHeadLines(made.findings, { repository, merge: made.head, head: commit });
  const plan = { ...made, head: commit, findings, notes: [...made.notes, ...notes] };
  const links = { reportUrl: pipeline.runUrl, commitUrl: `${pipeline.commitsUrl}/${commit}` };
  const text = (previousComment: string): string => renderMarkdown(plan, { ...links, previousComment });
  const content = { commit, plannedWith: current, text, create: deservesComment(plan) };
  return { plan, content, suggestions: await suggestionsOf(plan, repository) };
}

/** A job can be retried after the target branch was changed, so what the pipeline was made with may be out of date. */
async function findCommits(
  pipeline: Pipeline,
  { commit, targetBranch, mergeBase }: Pick<PullRequest, "commit" | "mergeBase"> & { readonly targetBranch: string },
  repository: Repository,
): Promise<Commits> {
  const { testMerge, baseInFork } = pipeline;
  if (baseInFork) return { base: mergeBase ?? baseInFork, head: commit };
  if (testMerge && commit === pipeline.commit) {
    const { base, head, isInTrain } = testMerge;
    if (isInTrain || base === (await originRefs(repository)).get(`refs/heads/${targetBranch}`)) return { base, head };
  }
  return mergeIntoBranch(repository, targetBranch, commit);
}

/** What cannot be published never changes the exit status. */
async function publish(
  { flags, terminal, forge, started }: CiRun,
  content: Omit<Comment, "id" | "started">,
  suggestions?: readonly Suggestion[],
): Promise<void> {
  if (!flags.comment) return;
  const { warning } = await publishReview(forge, { ...content, id: flags.commentId ?? "", started }, suggestions);
  if (warning) terminal.stderr.write(`wetdiff: ${printable(warning)}\n`);
}
