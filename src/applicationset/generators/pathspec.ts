import path from "node:path";
import { matchesWildmatch } from "../../argocd/path-glob.ts";
import { RefusedError } from "../../support/errors.ts";

export interface Pathspec {
  /** A pattern whose literal start every match shares. */
  readonly stem: string;
  readonly matches: (file: string) => boolean;
}

const MAGIC = new Set(["top", "literal", "glob", "icase", "exclude"]);

/** What `git ls-files -- TEXT` selects: a file, all below a directory, or a glob whose `*` crosses `/`. */
export function parsePathspec(text: string): Pathspec {
  const { magic, rest } = splitMagic(text);
  const unknown = magic.find((word) => !MAGIC.has(word));
  if (unknown !== undefined) throw refusal(text, `the pathspec magic "${unknown}" is not supported`);
  const normalized = path.posix.normalize(rest);
  if (/^(\/|\.\.(\/|$))/.test(normalized))
    throw refusal(text, "it is outside the repository. Write it from the root, with no leading /");

  const fold = (name: string): string =>
    magic.includes("icase") ? name.toLowerCase().replaceAll("[:upper:]", "[:lower:]") : name;
  const pattern = fold(normalized.replace(/^\.\/?$/, ""));
  const directory = pattern === "" || pattern.endsWith("/") ? pattern : `${pattern}/`;
  const selects = (file: string): boolean =>
    file === pattern ||
    file.startsWith(directory) ||
    (!magic.includes("literal") && matchesWildmatch(pattern, file, { byName: magic.includes("glob") }));
  const isExclusion = magic.includes("exclude");
  return {
    stem: isExclusion || magic.includes("icase") ? "" : pattern.replace(/\/$/, ""),
    matches: (file) => selects(fold(file)) !== isExclusion,
  };
}

/** Magic is spelt out, as in `:(glob,icase)x`, or short, as in `:!x` and `:/x`. */
function splitMagic(text: string): { magic: string[]; rest: string } {
  const [long, words = ""] = /^:\(([^)]*)\)/.exec(text) ?? [];
  if (long) return { magic: words.split(",").filter(Boolean), rest: text.slice(long.length) };
  const [short = ""] = /^:[/!^]*:?/.exec(text) ?? [];
  return { magic: /[!^]/.test(short) ? ["exclude"] : [], rest: text.slice(short.length) };
}

function refusal(text: string, problem: string): RefusedError {
  return new RefusedError(`The git generator is unable to list files for "${text}": ${problem}.`);
}
