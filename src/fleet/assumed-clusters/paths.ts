import { decodeApplication, sourcesOf } from "../../argocd/application.ts";
import type { ApplicationSource } from "../../model/argocd.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import type { NamedPath } from "../../render/named-paths.ts";
import { unlessFault } from "../../support/errors.ts";
import type { JsonObject } from "../../support/json.ts";
import { parentOf } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/regexp.ts";
import { ANNOTATION, type ClusterFacts } from "./facts.ts";

/** A path of the repository that fits a pattern, and what that says of a cluster. */
export interface PathMatch {
  readonly path: string;
  readonly facts: ClusterFacts;
}

/** Stands for an unknown parameter while a set is expanded, and survives `lower` and `normalize`. */
export const MARKER = /zq(\d+)qz/g;

/** Folders that lie beside those of clusters and environments, and hold what they share. */
const SHARED_FOLDER = /^(?:bases?|common|shared|components|templates?)$/;

export function markerFor(index: number): string {
  return `zq${index}qz`;
}

export function hasMarker(text: string): boolean {
  return text.search(MARKER) >= 0;
}

/** An Application's sources. None if Argo CD cannot decode it, which is reported when it is loaded. */
export function sourcesIn(application: JsonObject): ApplicationSource[] {
  return unlessFault(() => sourcesOf(decodeApplication(application, "")).map(({ source }) => source)) ?? [];
}

/** Any folder fits a path that is nothing but markers, so it tells nothing. */
export function isTooVague(path: string): boolean {
  return hasMarker(path) && /^[/*]*$/.test(path.replace(MARKER, ""));
}

/** The entries that fit a path with markers and wildcards. A marker's number is its index in `parameters`. */
export function matchesOf({ path, kind }: NamedPath, snapshot: Snapshot, parameters: readonly string[]): PathMatch[] {
  const seen = new Set<string>();
  const source = path.replace(/zq(\d+)qz|\*\*\/?|\*|[^]/g, (part, index: string | undefined, offset: number) => {
    if (index === undefined) return part.startsWith("**") ? ".*" : part === "*" ? "[^/]*" : escapeRegExp(part);
    if (seen.has(index)) return `\\k<p${index}>`;
    seen.add(index);
    // An annotation at the start is a base path: any number of folders, and perhaps none.
    if (offset === 0 && parameters[Number(index)]?.startsWith(ANNOTATION))
      return `(?<p${index}>${path[part.length] === "/" ? ".+" : "(?:.*/)?"})`;
    return `(?<p${index}>[A-Za-z0-9][\\w.-]*)`;
  });
  const pattern = new RegExp(`^${source}$`);
  const start = parentOf(path.replace(/(?:zq\d+qz|\*)[^]*/, "x"));
  if (snapshot.entry(start)?.kind !== "directory") return [];
  return snapshot.descendants(start).flatMap((entry) => {
    const match = pattern.exec(entry.path);
    if (!match || snapshot.resolve(entry.path)?.kind !== kind) return [];
    const values = Object.entries(match.groups ?? {}).map(
      ([group, value]) => [parameters[Number(group.slice(1))] ?? "", value] as const,
    );
    return values.some(([, value]) => SHARED_FOLDER.test(value))
      ? []
      : { path: entry.path, facts: Object.fromEntries(values) };
  });
}

/** The path as a glob of all that it may stand for. */
export function globOf({ path }: NamedPath, parameters: readonly string[]): string {
  if (isTooVague(path) || path === "") return "**";
  return path.replace(/zq(\d+)qz(\/?)/g, (_, index: string, slash: string, offset: number) =>
    offset === 0 && parameters[Number(index)]?.startsWith(ANNOTATION) ? "**/" : `*${slash}`,
  );
}
