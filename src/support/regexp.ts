/** A pattern that matches just this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Matches and captures any of these names, the longest first, where no letter or digit adjoins it. */
export function wholeWords(names: readonly string[]): RegExp {
  const choices = names.toSorted((a, b) => b.length - a.length).map(escapeRegExp);
  return new RegExp(`(?<![A-Za-z0-9])(${choices.join("|")})(?![A-Za-z0-9])`, "g");
}
