import { allowancesIn } from "../checks/allowances.ts";
import { originRefs } from "../forges/commits.ts";
import { commonAncestor, isAncestor } from "../git/merge.ts";
import { openOrigin } from "../git/origin.ts";
import type { Repository } from "../git/repository.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Plan } from "../model/plan.ts";
import { planChange } from "../plan/plan-change.ts";
import type { Refs } from "../remote/git/revision.ts";
import { UsageError } from "../support/errors.ts";
import { readDescription } from "./description.ts";
import type { Job } from "./job.ts";

/** A queue holds at most 100 entries in its builds. An entry that is rebased has several commits. */
const QUEUE_DEPTH = 1000;

/**
 * A merge queue can be set to merge a failed entry together with a later one that passes. So an entry passes only if its
 * whole group does, against the target branch. Gives the group's plan if that fails, and otherwise the entry's own.
 */
export async function checkMergeGroup(
  job: Job,
  own: Plan,
  { repository, options }: { readonly repository: Repository; readonly options: DiffOptions },
): Promise<Plan> {
  const { event } = job;
  if (event.kind !== "merge-queue" || own.verdict !== "passed" || own.base !== event.base) return own;
  const refs = await originRefs(repository);
  const tip = refs.get(`refs/heads/${event.targetBranch}`);
  if (tip === undefined || tip === event.base) return own;
  await openOrigin(repository).deepen([tip, event.base], QUEUE_DEPTH);
  if (await isAncestor(repository, event.base, tip)) return own;
  const base = await commonAncestor(repository, tip, event.base);
  if (base === undefined) {
    throw new UsageError(`The merge group has no commit in common with ${event.targetBranch}. Queue it again.`);
  }

  const ahead = await Promise.all(
    entriesBetween(base, event.base, refs).map((pullRequest) =>
      readDescription({ ...job, event: { ...event, pullRequest } }),
    ),
  );
  const group = await planChange({
    ...options,
    base,
    allow: [...(options.allow ?? []), ...ahead.flatMap(({ description }) => allowancesIn(description))],
    labels: [...(options.labels ?? []), ...ahead.flatMap(({ labels }) => labels)],
  });
  if (group.verdict === "passed") return own;
  const note = "This entry passes alone. The plan is of its whole merge group, with the entries ahead of it.";
  return { ...group, notes: [note, ...ahead.flatMap((entry) => entry.note ?? []), ...group.notes] };
}

/** The numbers of the queued pull requests. Each has a branch, whose name ends in the commit that it was built on. */
function entriesBetween(base: string, last: string, refs: Refs): number[] {
  const entries = new Map<string, { number: number; parent: string }>();
  for (const [name, commit] of refs) {
    const [, number, parent] = /^refs\/heads\/gh-readonly-queue\/.+\/pr-(\d+)-(\w+)$/.exec(name) ?? [];
    if (parent && commit !== base) entries.set(commit, { number: Number(number), parent });
  }
  const numbers: number[] = [];
  for (let entry = entries.get(last); entry && numbers.length < entries.size; entry = entries.get(entry.parent)) {
    numbers.push(entry.number);
  }
  return numbers;
}
