/** Control characters but the tab and the line feed, and the marks that reorder text or break lines unseen. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;

/** Escapes untrusted text, so that it can neither control a terminal nor give GitHub's runner a command. */
export function printable(text: string): string {
  const escape = (character: string): string =>
    character === "\r" ? "\\r" : `\\u{${character.charCodeAt(0).toString(16)}}`;
  return escapeWorkflowCommands(text.replace(UNPRINTABLE, escape));
}

/** Breaks up workflow commands. The runner obeys `::name::` at the start of a line, after any white space, and `##[name]` anywhere. */
export function escapeWorkflowCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, "$1:\\").replaceAll("##[", "##\\[");
}
