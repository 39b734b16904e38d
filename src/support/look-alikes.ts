import { RefusedError } from "./errors.ts";

/** Characters that text copied from a web page or a chat brings along, and that look like YAML's syntax but are not. */
const LOOK_ALIKES: readonly (readonly [pattern: RegExp, what: string, remedy: string])[] = [
  [/^[ \w"'./-]*:?[\u00a0\u2000-\u200b\u202f\u3000]/m, "a no-break or other unusual space", "Type an ordinary one"],
  [/^[ \w"'./-]*\uff1a/m, "a full-width colon", "Type an ordinary one"],
  [/^[ -]*[\u2018\u201c]/m, "typographic quotes", "Type straight ones"],
  [/^```/m, "a Markdown code fence", "Remove it"],
];

/** Adds to a parser's error the look-alike character that is its likely cause, if the text has one. */
export function withLookAlikeNamed(error: RefusedError, text: string): RefusedError {
  return new RefusedError(error.message + lookAlikeIn(text), { line: error.line });
}

/** Sentences to follow a parser's complaint, or nothing. */
export function lookAlikeIn(text: string): string {
  const [pattern, what, remedy] = LOOK_ALIKES.find(([each]) => each.test(text)) ?? [];
  return pattern ? `. Line ${text.slice(0, text.search(pattern)).split("\n").length} has ${what}. ${remedy}` : "";
}
