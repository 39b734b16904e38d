import { firstParentHistory, type HistoryEntry } from "../git/history.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Replay, ReplayedCommit, RuleCount } from "../model/replay.ts";
import { planChange } from "../plan/plan-change.ts";
import { uncheckedFiles } from "../queries/plan.ts";
import { redactLogText } from "../secrets/index.ts";
import { openRevision } from "../sides/revisions.ts";
import { withRun } from "../sides/run.ts";
import { UsageError } from "../support/errors.ts";
import { groupBy } from "../support/memo.ts";

export interface ReplayOptions extends Omit<DiffOptions, "base" | "head" | "shard" | "all"> {
  /** The newest commit. Default: HEAD. */
  readonly ref?: string;
  readonly commits: number;
}

/** Plans each of the last first-parent commits as a pull request against its parent. */
export function replayHistory(options: ReplayOptions): Promise<Replay> {
  return withRun(options, async (run) => {
    const { commit } = await openRevision(run, options.ref ?? "HEAD");
    const history = await firstParentHistory(run.repository, commit, options.commits);
    if (history.length === 0) {
      const remedy = run.repository.isShallow ? "Run `git fetch --unshallow`." : "Use `wetdiff check` on it.";
      throw new UsageError(`${options.ref ?? "HEAD"} has no parent commit to compare with. ${remedy}`);
    }
    // One commit's head is the next one's base, so they share renders even under --no-cache.
    const common = { ...options, cacheDir: run.host.cacheDir, observer: undefined };
    const pending = history.map((entry) => ({
      entry,
      done: run.host.observer.task("commit", entry.commit.slice(0, 7)),
    }));
    const commits: ReplayedCommit[] = [];
    for (const { entry, done } of pending.reverse()) commits.unshift(await replayCommit(entry, common).finally(done));
    if (commits.every(({ reason }) => reason !== undefined)) throw new UsageError(commits[0]?.reason);
    return { schemaVersion: 1, commits, rules: countRules(commits) };
  });
}

async function replayCommit({ commit, parent, subject }: HistoryEntry, options: DiffOptions): Promise<ReplayedCommit> {
  const identity = { commit, subject: redactLogText(subject) };
  try {
    const plan = await planChange({ ...options, base: parent, head: commit });
    return {
      ...identity,
      verdict: plan.verdict,
      uncheckedFiles: uncheckedFiles(plan).map(({ path }) => path),
      findings: plan.findings.filter((finding) => finding.new),
    };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { ...identity, verdict: "incomplete", reason: error.message, uncheckedFiles: [], findings: [] };
  }
}

function countRules(commits: readonly ReplayedCommit[]): RuleCount[] {
  const all = commits.flatMap(({ commit, findings }) =>
    findings.flatMap(({ rule, severity }) => (severity === "notice" ? [] : { commit, rule, severity })),
  );
  const counts = [...groupBy(all, ({ rule }) => rule)].map(([rule, own]): RuleCount => {
    const errors = own.filter(({ severity }) => severity === "error").length;
    return { rule, commits: new Set(own.map(({ commit }) => commit)).size, errors, warnings: own.length - errors };
  });
  return counts.sort((a, b) => b.commits - a.commits || a.rule.localeCompare(b.rule, "en"));
}
