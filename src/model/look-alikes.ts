import { RefusedError } from "./errors.ts";

/** What text copied from a web page or a chat brings along, where YAML needs its own marks. */
const LOOK_ALIKES: readonly (readonly [pattern: RegExp, what: string, remedy: string])[] = [
  [/^[ \w"'./-]*:?[\u00a0\u2000-\u200b\u202f\u3000]/m, "a no-break or other unusual space", "Type an ordinary one"],
  [/^[ \w"'./-]*\uff1a/m, "a full-width colon", "Type an ordinary one"],
  [/^[ -]*[\u2018\u201c]/m, "typographic quotes", "Type straight ones"],
  [/^```/m, "a Markdown code fence", "Remove it"],
];

/** A parser's refusal, with the unseen character that is its likely cause. */
export function withLookAlikeNamed(error: RefusedError, text: string): RefusedError {
  for (const [pattern, what, remedy] of LOOK_ALIKES) {
    const at = text.search(pattern);
    if (at === -1) continue;
    const line = text.slice(0, at).split("\n").length;
    return new RefusedError(`${error.message}. Line ${line} has ${what}. ${remedy}`, { line: error.line });
  }
  return error;
}
