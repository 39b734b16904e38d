import { posix } from "node:path";

// Paths inside a repository: from its root, which is "", with `/` between names.

/** Most paths need no normalising. */
const PLAIN_PATH = /^\w[\w.-]*(?:\/\w[\w.-]*)*$/;

/** Joins without regard to symlinks, as Go does. Undefined if the path is absolute or climbs out, on any system. */
export function joinInside(directory: string, path: string): string | undefined {
  if (PLAIN_PATH.test(path)) return childOf(directory, path);
  if (/^(?:[/\\]|[a-z]:[/\\])/i.test(path)) return undefined;
  const joined = posix.join(directory || ".", path).replace(/\/$/, "");
  const onWindows = joined.includes("\\") ? posix.join(directory || ".", path.replaceAll("\\", "/")) : joined;
  if ([joined, onWindows].some((each) => each === ".." || each.startsWith("../"))) return undefined;
  return joined === "." ? "" : joined;
}

/** As Argo CD reads the paths of a spec: a leading `/` is the repository's root. */
export function joinFromRoot(directory: string, path: string): string | undefined {
  return path.startsWith("/") ? joinInside("", path.replace(/^\/+/, "")) : joinInside(directory, path);
}

export function childOf(directory: string, name: string): string {
  return directory && name ? `${directory}/${name}` : directory || name;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function isWithin(path: string, directory: string): boolean {
  return directory === "" || path === directory || path.startsWith(`${directory}/`);
}

export function isGlob(path: string): boolean {
  return /[*?[]/.test(path);
}

/** The path itself, or if it is a glob, the folder in which its matches are looked for. */
export function searchedPathOf(path: string): string {
  return isGlob(path) ? fixedPartOf(path) : path;
}

/** The folder under which all that a glob matches lies. */
export function fixedPartOf(glob: string): string {
  return parentOf(/^[^*?[{\\]*/.exec(glob)?.[0] ?? "");
}
