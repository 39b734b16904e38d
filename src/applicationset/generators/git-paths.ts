import path from "node:path";
import { matchesArgoDoublestar, matchesPath } from "../../argocd/path-glob.ts";
import { isSwitchedOn } from "../../argocd/settings.ts";
import { isAtLeast } from "../../argocd/version.ts";
import type { Settings } from "../../model/argocd.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import { memoize } from "../../support/memo.ts";
import { parsePathspec } from "./pathspec.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/git.go, reposerver/repository/repository.go, util/git/client.go.

export type PathItem = { path?: string; exclude?: boolean };

/** The paths that each pattern matches. Cached, since a matrix repeats a pattern for each row of its first child. */
const listings = new WeakMap<Snapshot, Map<string, readonly string[]>>();

/** The directories that a git generator picks, depth first. Excluding one leaves its children in. */
export function matchingDirectories(snapshot: Snapshot, items: readonly PathItem[], settings: Settings): string[] {
  const showsHidden = isSwitchedOn(settings.parameters["reposerver.include.hidden.directories"]);
  const list = (pattern: string): readonly string[] =>
    listing(snapshot, `directories ${pattern}`, () =>
      candidates(snapshot, pattern).filter(
        (entry) => (entry.kind === "directory" || entry.kind === "submodule") && matchesPath(pattern, entry.path),
      ),
    );
  return select(items, list)
    .filter((directory) => showsHidden || !/(^|\/)\./.test(directory))
    .map((directory) => directory.replaceAll("/", "\0"))
    .sort()
    .map((key) => key.replaceAll("\0", "/"));
}

/** The paths that a git generator reads as files, sorted. Under the new globbing, a directory can be among them. */
export function matchingFiles(snapshot: Snapshot, items: readonly PathItem[], settings: Settings): string[] {
  const isDoublestar = isSwitchedOn(settings.parameters["applicationsetcontroller.enable.new.git.file.globbing"]);
  const list = (pattern: string): readonly string[] =>
    isDoublestar
      ? listing(snapshot, `doublestar ${pattern}`, () => doublestarEntries(snapshot, pattern))
      : listing(snapshot, `pathspec ${pattern}`, () => pathspecEntries(snapshot, pattern));
  // Before 3.1 the CRD has no `exclude` for files, so such an item includes its path instead.
  const known = isAtLeast(settings.version, "3.1") ? items : items.map((item) => ({ path: item.path }));
  return select(known, list).sort();
}

function select(items: readonly PathItem[], list: (pattern: string) => readonly string[]): string[] {
  const matchesOf = (exclude: boolean): Set<string> =>
    new Set(items.filter((item) => (item.exclude ?? false) === exclude).flatMap((item) => list(item.path ?? "")));
  const excluded = matchesOf(true);
  return [...matchesOf(false)].filter((match) => !excluded.has(match));
}

function listing(snapshot: Snapshot, key: string, find: () => readonly TreeEntry[]): readonly string[] {
  const known = memoize(listings, snapshot, () => new Map<string, readonly string[]>());
  return memoize(known, key, () => find().map((entry) => entry.path));
}

function pathspecEntries(snapshot: Snapshot, text: string): TreeEntry[] {
  const { stem, matches } = parsePathspec(text);
  return candidates(snapshot, stem).filter((entry) => entry.kind !== "directory" && matches(entry.path));
}

function doublestarEntries(snapshot: Snapshot, text: string): TreeEntry[] {
  const pattern = path.posix.join("/", text).slice(1).replace(/\/$/, "");
  return candidates(snapshot, pattern).filter((entry) => matchesArgoDoublestar(pattern, entry.path));
}

/** Only what lies at or below the pattern's literal start can match. */
function candidates(snapshot: Snapshot, pattern: string): readonly TreeEntry[] {
  const wildcard = pattern.search(/[*?[{\\]/);
  const start = wildcard < 0 ? pattern : pattern.slice(0, Math.max(pattern.lastIndexOf("/", wildcard), 0));
  const entry = snapshot.entry(start);
  if (!entry) return [];
  const below = entry.kind === "directory" ? snapshot.descendants(start) : [];
  return start === "" ? below : [entry, ...below];
}
