import { openOrigin } from "../git/origin.ts";
import type { Repository } from "../git/repository.ts";
import { failureOf, ignoreMissing } from "../github/failure.ts";
import type { Finding } from "../model/finding.ts";
import type { Plan } from "../model/plan.ts";
import { fenced, inlineMarkdown } from "../report/markdown/inline.ts";
import { printable } from "../report/printable.ts";
import { groupBy } from "../support/memo.ts";
import { hashOf } from "../system/hash.ts";
import type { Forge, StoredComment } from "./forge.ts";

/** Each one notifies the reviewers. The rest are offered as these are applied. */
const MOST_SUGGESTIONS = 10;

/** A finding's fix, with its whole line as it would become. */
export interface Suggestion {
  /** Stays the same when the line moves. */
  readonly key: string;
  readonly file: string;
  readonly line: number;
  readonly text: string;
}

/** The fixes of what the change breaks. Each is checked against its line in the plan's head commit. */
export async function suggestionsOf({ findings, head }: Plan, repository: Repository): Promise<Suggestion[]> {
  const fixable = findings.filter((finding) => finding.fix && finding.new && finding.allowed === undefined);
  if (fixable.length === 0 || !(await openOrigin(repository).fetch(head))) return [];
  const snapshot = await repository.snapshot(head);
  const suggestions: Suggestion[] = [];
  for (const [file, inFile] of groupBy(fixable, (finding) => finding.file)) {
    const entry = snapshot.entry(file);
    const lines = entry?.kind === "file" ? (await snapshot.text(entry)).split(/\r?\n/) : [];
    // A line takes one suggestion, however many Applications render it.
    for (const [line, [finding]] of groupBy(inFile, (each) => each.line)) {
      const fixed = finding && fixedLine(lines[line - 1] ?? "", finding);
      if (fixed === undefined) continue;
      const earlierTwins = lines.slice(0, line - 1).filter((other) => other === lines[line - 1]).length;
      const text = `${inlineMarkdown([{ prose: finding?.message ?? "" }])}\n\n${fenced(fixed, "suggestion")}`;
      suggestions.push({ key: hashOf([file, fixed, earlierTwins]).slice(0, 16), file, line, text });
    }
  }
  return suggestions;
}

function fixedLine(line: string, { fix }: Finding): string | undefined {
  // The comment would escape an unprintable character, and applying it would then change more than the fix.
  if (!fix || !line.startsWith(fix.from, fix.column - 1) || printable(line) !== line) return undefined;
  // On GitLab, a line that starts with a slash gains a space.
  if (line.startsWith("/")) return undefined;
  return line.slice(0, fix.column - 1) + fix.to + line.slice(fix.column - 1 + fix.from.length);
}

/** Offers each suggestion once, and removes those that no longer apply. `id` tells one job's from another's. */
export async function publishSuggestions(
  { suggestions: api }: Forge,
  wanted: readonly Suggestion[],
  { id, commit }: { readonly id: string; readonly commit: string },
): Promise<void> {
  if (!api) return;
  const marker = `<!-- wetdiff-fix id=${encodeURIComponent(id)} key=`;
  const keyOf = ({ body }: StoredComment): string | undefined => body.slice(marker.length).split(" ", 1)[0];
  let stored = await api.list(marker);
  const offered = new Set(stored.map(keyOf));
  const missing = wanted.slice(0, MOST_SUGGESTIONS).filter(({ key }) => !offered.has(key));
  for (const { key, file, line, text } of missing) {
    await api.create(`${marker}${key} -->\n${text}`, { commit, file, line }).catch((error: unknown) => {
      // The line is outside the diff. The finding's message still says what to do.
      if (failureOf(error) !== "refused") throw error;
    });
  }
  // Another run may have made the same ones meanwhile. Each run keeps the oldest.
  if (missing.length > 0) stored = await api.list(marker);
  for (const [key, same] of groupBy(stored, keyOf)) {
    const keeps = wanted.some((suggestion) => suggestion.key === key) ? 1 : 0;
    for (const extra of same.sort((a, b) => a.id - b.id).slice(keeps)) await api.delete(extra.id).catch(ignoreMissing);
  }
}
