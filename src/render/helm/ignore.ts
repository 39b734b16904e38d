import { posix } from "node:path";
import { matchesPath } from "../../argocd/path-glob.ts";
import { RefusedError } from "../../model/errors.ts";

export type IsIgnored = (path: string, kind: "file" | "directory") => boolean;

const DEFAULT_RULE = "templates/.?*";

/** The rules of a .helmignore. They are Helm's own, and much simpler than git's. */
export function parseIgnoreFile(text: string): IsIgnored {
  const lines = text.split("\n").map((line) => line.trim());
  const rules = [...lines, DEFAULT_RULE].flatMap((line, index) => (/^(?:#|$)/.test(line) ? [] : [ruleOf(line, index)]));
  return (path, kind) => rules.some((rule) => rule(path, kind));
}

/** A negated rule brings nothing back: it ignores all that it does not match. */
function ruleOf(line: string, index: number): IsIgnored {
  if (line.includes("**")) throw new RefusedError("double-star (**) syntax is not supported", { line: index + 1 });
  const isNegated = line.startsWith("!");
  const needsFolder = line.endsWith("/");
  const pattern = line.replace(/^!|\/$/g, "");
  const matches = (path: string): boolean =>
    pattern.includes("/") ? matchesPath(pattern.replace(/^\//, ""), path) : matchesPath(pattern, posix.basename(path));
  return (path, kind) => ((!needsFolder || kind === "directory") && matches(path)) !== isNegated;
}
