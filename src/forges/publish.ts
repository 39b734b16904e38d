import { type Comment, publishComment } from "./comment.ts";
import type { Forge } from "./forge.ts";
import { publishSuggestions, type Suggestion } from "./suggestions.ts";

/** Publishes the comment, then the suggested changes if they are known. A failure is only a warning, which it gives. */
export async function publishReview(
  forge: Forge,
  comment: Comment,
  suggestions?: readonly Suggestion[],
): Promise<{ readonly isSuperseded?: boolean; readonly warning?: string }> {
  let failed = "The comment was not published, and an earlier one may be out of date";
  try {
    const outcome = await publishComment(forge, comment);
    failed = "The suggested changes were not brought up to date";
    if (outcome === "written" && suggestions) await publishSuggestions(forge, suggestions, comment);
    return { isSuperseded: outcome === "superseded" };
  } catch (error) {
    return { warning: `${failed}: ${forge.explain(error)}` };
  }
}
