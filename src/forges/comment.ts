// Keeps one comment on a pull request, though several runs may write at once and no forge has a conditional write.
//
// - The oldest comment is the one that is kept. Only it is edited, and it is never deleted.
// - After each write, a run reads again. It writes again if an earlier run has overwritten it.
// - A write can still land after a later run has finished. Its run then sees that the pull request has moved on,
//   and says so above its text. So no comment passes off an old verdict as the present one.

import { allowancesIn } from "../checks/allowances.ts";
import { ignoreMissing } from "../github/failure.ts";
import { writeOnce } from "../github/retry.ts";
import { isEqual } from "../support/json.ts";
import type { Forge, PullRequest, StoredComment } from "./forge.ts";

/** Each further round answers another run's write, so this many serve any real number of runs. */
const MOST_ROUNDS = 8;

export const OUTDATED_NOTICE =
  "> ⚠️ The pull request changed while this was being checked. The newest run's result is the one that counts.\n\n";

export interface Comment {
  /** Tells one job's comment from another's. */
  readonly id: string;
  /** The head commit that the text is about. */
  readonly commit: string;
  /** The description that the run took its `wetdiff-allow:` lines from, if it read one. */
  readonly description?: string;
  /** When the run started, in epoch milliseconds. It orders runs for one commit, as after an edited description. */
  readonly started: number;
  /** Given the body of the comment that it replaces, or "". */
  readonly text: (previous: string) => string;
  /** Without it, the text only replaces an earlier comment. */
  readonly create: boolean;
}

/** `superseded`: a later commit or run owns the comment now. */
export async function publishComment(forge: Forge, comment: Comment): Promise<"written" | "superseded" | "needless"> {
  const marker = `<!-- wetdiff id=${encodeURIComponent(comment.id)} started=`;
  const startOf = ({ body }: StoredComment): number => Number.parseInt(body.slice(marker.length));
  const list = async (): Promise<StoredComment[]> => (await forge.comments.list(marker)).sort((a, b) => a.id - b.id);
  let [text, sent]: (string | undefined)[] = [];

  for (let round = 0; round < MOST_ROUNDS; round++) {
    const [[kept, ...copies], current] = await Promise.all([list(), forge.read()]);
    const hasLaterRun = kept !== undefined && startOf(kept) > comment.started;
    if (sent === undefined && (hasLaterRun || current.commit !== comment.commit)) return "superseded";
    // A forge's list can lag behind its writes, which is no reason for a second comment.
    if (!kept && (sent !== undefined || !comment.create)) return sent === undefined ? "needless" : "written";

    text ??= comment.text(kept?.body ?? "");
    const body = `${marker}${comment.started} -->\n${isOutdated(comment, current) ? OUTDATED_NOTICE : ""}${text}`;
    if (kept && (hasLaterRun || (body === sent && startOf(kept) === comment.started))) {
      // A copy from a still later run is that run's to remove, once it has moved its text.
      for (const copy of copies.filter((each) => startOf(each) <= startOf(kept))) {
        await forge.comments.delete(copy.id).catch(ignoreMissing);
      }
      return hasLaterRun ? "superseded" : "written";
    }
    if (kept) await forge.comments.update(kept.id, body);
    else await writeOnce<unknown>({ write: () => forge.comments.create(body), find: async () => (await list())[0] });
    sent = body;
  }
  return "written";
}

function isOutdated({ commit, description }: Comment, current: PullRequest): boolean {
  if (commit !== current.commit) return true;
  return description !== undefined && !isEqual(allowancesIn(description), allowancesIn(current.description));
}
