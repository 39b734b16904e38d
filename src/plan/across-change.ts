import { mergeBase } from "../git/history.ts";
import { UsageError } from "../model/errors.ts";
import { evaluate, type Evaluation } from "./evaluation.ts";
import type { DiffOptions } from "./options.ts";
import { isFiltered } from "./selection.ts";
import { openRevision, type Revision, type Session, withSession } from "./session.ts";

/** Runs a command on as little of both sides as it needs. If it asks for more of an instance, it is run again on all of it. */
export function acrossChange<T>(
  options: DiffOptions,
  command: (session: Session, evaluation: Evaluation) => Promise<T>,
): Promise<T> {
  return withSession({ ...options, assumesClusters: true }, async (session) => {
    const revisions = await openEnds(session, options);
    const need = options.all || isFiltered(options) ? "applications" : "leaves";
    const evaluation = await evaluate(session, revisions, need);
    const result = await command(session, evaluation);
    return evaluation.hasMissed() ? command(session, await evaluate(session, revisions, "instances")) : result;
  });
}

async function openEnds(session: Session, options: DiffOptions): Promise<{ base: Revision; head: Revision }> {
  if (options.base !== undefined) {
    const [base, head] = await Promise.all([openRevision(session, options.base), openRevision(session, options.head)]);
    return { base, head };
  }
  const head = await openRevision(session, options.head);
  if (!head.commit)
    throw new UsageError("This repository has no commit to compare with. Commit first, or run `wetdiff check`.");
  return {
    base: await openRevision(session, await mergeBase(session.repository, head.commit, session.targetBranch)),
    head,
  };
}
