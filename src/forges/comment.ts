// Keeps one comment on a pull request, though several runs may write at once and no forge has a conditional write.
//
// - The oldest comment is the one that is kept. Only it is edited, and it is never deleted.
// - After each write, a run reads again. It writes again if an earlier run has overwritten it.
// - A write can still land after a later run has finished. Its run then sees that the pull request has moved on, plans
//   it as it now stands, and writes that. If it cannot plan, it says above its text that the text is out of date.

import { allowancesIn } from "../checks/allowances.ts";
import { ignoreMissing } from "../github/failure.ts";
import { writeOnce } from "../github/retry.ts";
import { isEqual } from "../support/json.ts";
import type { Forge, PullRequest, StoredComment } from "./forge.ts";

/** Each further round answers another run's write or a change, so this many serve any real number of runs. */
const MOST_ROUNDS = 12;

export const OUTDATED_NOTICE =
  "> ⚠️ The pull request changed while this was being checked. The newest run's result is the one that counts.\n\n";

/** What a run has to say about a pull request. */
export interface CommentContent {
  /** The head commit that the text is about. */
  readonly commit: string;
  /** The description, labels and target branch that the plan was made with, if the run read them. */
  readonly plannedWith?: Omit<PullRequest, "commit">;
  /** Given the body of the comment that it replaces, or "". */
  readonly text: (previous: string) => string;
  /** Without it, the text only replaces an earlier comment. */
  readonly create: boolean;
}

export interface Comment extends CommentContent {
  /** Tells one job's comment from another's. */
  readonly id: string;
  /** When the run started, in epoch milliseconds. It orders runs for one commit, as after an edited description. */
  readonly started: number;
  /** Plans the pull request as it stands now. Absent in a run that makes no plan of its own. */
  readonly planAgain?: (current: PullRequest) => Promise<CommentContent>;
}

/** `superseded`: a later commit or run owns the comment now. */
export async function publishComment(forge: Forge, comment: Comment): Promise<"written" | "superseded" | "needless"> {
  const { started } = comment;
  const marker = `<!-- wetdiff id=${encodeURIComponent(comment.id)} started=`;
  const startOf = ({ body }: StoredComment): number => Number.parseInt(body.slice(marker.length));
  const list = async (): Promise<StoredComment[]> => (await forge.comments.list(marker)).sort((a, b) => a.id - b.id);
  let content: CommentContent = comment;
  let { planAgain } = comment;
  let [text, sent]: (string | undefined)[] = [];

  for (let round = 0; round < MOST_ROUNDS; round++) {
    const [[kept, ...copies], current] = await Promise.all([list(), forge.read()]);
    const hasLaterRun = kept !== undefined && startOf(kept) > started;
    if (sent === undefined && (hasLaterRun || current.commit !== content.commit)) return "superseded";
    if (planAgain && !hasLaterRun && isOutdated(content, current)) {
      const fresh = await planAgain(current).catch(() => undefined);
      if (fresh) [content, text] = [fresh, undefined];
      else planAgain = undefined;
      // Planning takes a while, so read again before writing.
      continue;
    }
    // A forge's list can lag behind its writes, which is no reason for a second comment.
    if (!kept && (sent !== undefined || !content.create)) return sent === undefined ? "needless" : "written";

    text ??= content.text(kept?.body ?? "");
    const body = `${marker}${started} -->\n${isOutdated(content, current) ? OUTDATED_NOTICE : ""}${text}`;
    if (kept && (hasLaterRun || (body === sent && startOf(kept) === started))) {
      // A copy from a still later run is that run's to remove, once it has moved its text.
      for (const copy of copies.filter((each) => startOf(each) <= startOf(kept))) {
        await forge.comments.delete(copy.id).catch(ignoreMissing);
      }
      return hasLaterRun || content.commit !== comment.commit ? "superseded" : "written";
    }
    if (kept) await forge.comments.update(kept.id, body);
    else await writeOnce<unknown>({ write: () => forge.comments.create(body), find: async () => (await list())[0] });
    sent = body;
  }
  return "written";
}

function isOutdated({ commit, plannedWith }: CommentContent, current: PullRequest): boolean {
  return commit !== current.commit || (plannedWith !== undefined && !isEqual(termsOf(plannedWith), termsOf(current)));
}

/** All but the commit that a verdict depends on. */
function termsOf({ description, labels, targetBranch }: Omit<PullRequest, "commit">): unknown[] {
  return [allowancesIn(description), labels.toSorted(), targetBranch];
}
