import { posix } from "node:path";
import { groupBy } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/regexp.ts";
import type { ArgoFile } from "./scan.ts";

// What a folder's name suggests about the files in it. Paths are from the repository's root, and the top folder is "".

/** Each tells whether a path lies in a folder with such a name, where nothing shows that folder to be in use. */
export interface FolderHints {
  readonly isTestData: (path: string) => boolean;
  readonly isAmongExamples: (path: string) => boolean;
  readonly isRetired: (path: string) => boolean;
}

const TEST_DATA = /^(tests|test-?data|fixtures?|e2e|golden|__\w+__|node_modules|vendor|\.github|\.gitlab)$/i;
const EXAMPLE = /^(docs?|documentation|examples?|samples?|test|hack|scripts|_?templates?)$/i;
const RETIRED = /^[._]?(archived?|attic|deprecated|disabled|graveyard|old|retired|unused)$/i;
/** Right under one of these, a folder is an environment whatever it is called. */
const HOLDS_ENVIRONMENTS = /\b(overlays|clusters|envs?|environments|values)$/i;
/** No service is called so. */
const SET_ASIDE = /^[._]|^node_modules$/;
/** One sibling with the same file may be chance, as with `apps/app.yaml` and `tests/app.yaml`. */
const ENOUGH_SIBLINGS = 2;

/** `hits` are the repository's files that name something of Argo CD's. They can outweigh a folder's name. */
export function folderHintsOf(argoFiles: readonly ArgoFile[]): FolderHints {
  const inUse = foldersInUse(argoFiles.filter(({ namesApplications }) => namesApplications));
  const liesIn = (names: RegExp) => (path: string) =>
    pathAndAncestors(path).some(
      (folder) =>
        names.test(posix.basename(folder)) && !HOLDS_ENVIRONMENTS.test(parentOf(folder)) && !inUse.has(folder),
    );
  return { isTestData: liesIn(TEST_DATA), isAmongExamples: liesIn(EXAMPLE), isRetired: liesIn(RETIRED) };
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
    if (!suggestsUnused(name) || SET_ASIDE.test(name)) return false;
    const siblings = plainByLayout.get(layout)?.length ?? 0;
    const ownName = String.raw`\bname["']?: *["']?${escapeRegExp(name)}["']?\s*(?:[,}#]|$)`;
    // The folders at the top have all sorts of jobs, so there it must also deploy its own files.
    const isInSeries =
      siblings >= ENOUGH_SIBLINGS &&
      (folder !== name || new RegExp(`path["']?: *["']?${escapeRegExp(name)}\\b`).test(text));
    return isInSeries || (siblings > 0 && new RegExp(ownName, "im").test(text));
  });
  return new Set(inUse.map(({ folder }) => folder));
}

function suggestsUnused(name: string): boolean {
  return [TEST_DATA, EXAMPLE, RETIRED].some((names) => names.test(name));
}
