import { posix } from "node:path";
import { groupBy } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/regexp.ts";
import {
  ENOUGH_SIBLINGS,
  EXAMPLE_FOLDER,
  HOLDS_ENVIRONMENTS,
  NEVER_A_SERVICE,
  RETIRED_FOLDER,
  TEST_DATA_FOLDER,
} from "../heuristics.ts";
import type { ArgoFile } from "./argo-file.ts";

// What a folder's name suggests about the files in it. Paths are from the repository's root, and the top folder is "".

/** Each tells whether a path lies in a folder whose name suggests so, unless that folder is shown to be in use. */
export interface FolderHints {
  readonly isTestData: (path: string) => boolean;
  readonly isAmongExamples: (path: string) => boolean;
  readonly isRetired: (path: string) => boolean;
}

/** What the files hold can outweigh a folder's name: see `foldersInUse`. */
export function folderHintsOf(argoFiles: readonly ArgoFile[]): FolderHints {
  const inUse = foldersInUse(argoFiles.filter(({ namesApplications }) => namesApplications));
  const liesIn = (names: RegExp) => (path: string) =>
    pathAndAncestors(path).some(
      (folder) =>
        names.test(posix.basename(folder)) && !HOLDS_ENVIRONMENTS.test(parentOf(folder)) && !inUse.has(folder),
    );
  return {
    isTestData: liesIn(TEST_DATA_FOLDER),
    isAmongExamples: liesIn(EXAMPLE_FOLDER),
    isRetired: liesIn(RETIRED_FOLDER),
  };
}

/** `a`, `a/b` and `a/b/c`, for `a/b/c`. */
export function pathAndAncestors(path: string): string[] {
  return path.split("/").map((_, index, names) => names.slice(0, index + 1).join("/"));
}

/**
 * The folders that hold a service, whatever they are called: `services/archive/app.yaml` is one if its siblings have an
 * `app.yaml` too, or if it defines an Application called `archive`.
 */
function foldersInUse(argoFiles: readonly ArgoFile[]): Set<string> {
  const placements = argoFiles.flatMap(({ entry: { path }, text }) =>
    pathAndAncestors(parentOf(path)).map((folder) => {
      const name = posix.basename(folder);
      // So that `api/api.yaml` and `shop/shop.yaml` are laid out alike.
      const layout = `${parentOf(folder)}/*${path.slice(folder.length).replaceAll(name, "*")}`;
      return { folder, name, layout, text };
    }),
  );
  const plainByLayout = groupBy(
    placements.filter(({ name }) => !suggestsUnused(name)),
    ({ layout }) => layout,
  );
  const inUse = placements.filter(({ folder, name, layout, text }) => {
    if (!suggestsUnused(name) || NEVER_A_SERVICE.test(name)) return false;
    const siblings = plainByLayout.get(layout)?.length ?? 0;
    const ownName = String.raw`\bname["']?: *["']?${escapeRegExp(name)}["']?\s*(?:[,}#]|$)`;
    // A top-level folder can have any purpose, so its Application must also deploy that same folder.
    const isInSeries =
      siblings >= ENOUGH_SIBLINGS &&
      (folder !== name || new RegExp(`path["']?: *["']?${escapeRegExp(name)}\\b`).test(text));
    return isInSeries || (siblings > 0 && new RegExp(ownName, "im").test(text));
  });
  return new Set(inUse.map(({ folder }) => folder));
}

function suggestsUnused(name: string): boolean {
  return [TEST_DATA_FOLDER, EXAMPLE_FOLDER, RETIRED_FOLDER].some((names) => names.test(name));
}
