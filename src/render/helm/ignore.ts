import { posix } from "node:path";
import { matchesPath } from "../../argocd/path-glob.ts";
import { RefusedError } from "../../support/errors.ts";
import { memoize } from "../../support/memo.ts";
import { sharedCache } from "../../support/shared-cache.ts";

export type IsIgnored = (path: string, kind: "file" | "directory") => boolean;

const DEFAULT_RULE = "templates/.?*";

const parsed = sharedCache<string, IsIgnored>();

/** The rules of a .helmignore. They are Helm's own, and much simpler than git's. */
export function parseIgnoreFile(text: string): IsIgnored {
  // Most charts have the file that `helm create` writes, and much the same names in them.
  return memoize(parsed, text, () => {
    const lines = [...text.split("\n").map((line) => line.trim()), DEFAULT_RULE];
    const rules = lines.flatMap((line, index) => (/^(?:#|$)/.test(line) ? [] : [ruleOf(line, index)]));
    const answers = new Map<string, boolean>();
    return (path, kind) => memoize(answers, `${kind} ${path}`, () => rules.some((rule) => rule(path, kind)));
  });
}

/** A negated rule brings nothing back: it ignores all that it does not match. */
function ruleOf(line: string, index: number): IsIgnored {
  if (line.includes("**")) throw new RefusedError("double-star (**) syntax is not supported", { line: index + 1 });
  const isNegated = line.startsWith("!");
  const needsFolder = line.endsWith("/");
  const pattern = line.replace(/^!|\/$/g, "");
  const glob = pattern.replace(/^\//, "");
  const literal = /^[^*?[\\]*/.exec(glob)?.[0] || /[^*?\]\\]*$/.exec(glob)?.[0] || "";
  // The search for some of its plain text spares nearly every match.
  const matches = (path: string): boolean =>
    path.includes(literal) && matchesPath(glob, pattern.includes("/") ? path : posix.basename(path));
  return (path, kind) => ((!needsFolder || kind === "directory") && matches(path)) !== isNegated;
}
