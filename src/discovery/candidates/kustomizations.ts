import { posix } from "node:path";
import { tryParseYaml } from "../../fleet/try-parse.ts";
import { PATCH_FIELDS, pathsListedIn, RESOURCE_FIELDS } from "../../kubernetes/kustomization.ts";
import { listAt, stringAt } from "../../support/json.ts";
import { KUSTOMIZATION_NAMES } from "../../support/kustomization-names.ts";
import { memoize } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import { type SearchedTree, textOrEmpty } from "./scan.ts";

/** Who includes what, among all of a repository's kustomizations. Each is named by its folder. */
export interface Kustomizations {
  has(folder: string): boolean;
  isComponent(folder: string): boolean;
  isCommentedOut(path: string): boolean;
  /** The kustomizations that list this file or folder as a resource or component. One that inflates a chart or changes a kind lists its own file. */
  including(path: string): readonly string[];
  /** The kustomizations that use this file as a patch. */
  patchingWith(path: string): readonly string[];
}

const COMMENTED_ITEM = /(?<=^ {0,8}# {0,8}- )[\w./-]+/gm;
/** By a JSON patch, a strategic merge patch or a replacement. */
const CHANGES_KIND = /path["'\\]*: *["'\\]*\/kind\b|allowKindChange|fieldPaths["']?:[^:]{0,200}\bkind\b(?!["']?:)/;
const PATCHING_FIELDS = [...PATCH_FIELDS, "transformers", "replacements"];

export async function readKustomizations({ searched, snapshot, folderHints }: SearchedTree): Promise<Kustomizations> {
  const files = searched.filter(({ name }) => KUSTOMIZATION_NAMES.includes(name));
  const texts = await Promise.all(files.map((file) => textOrEmpty(file, snapshot)));
  const byFolder = new Map(files.map(({ path }, index) => [parentOf(path), tryParseYaml(texts[index] ?? "")]));
  const commentedOut = new Set(
    files.flatMap(({ path }, index) =>
      (texts[index]?.match(COMMENTED_ITEM) ?? []).map(
        (item) => snapshot.resolve(posix.join(parentOf(path), item))?.path,
      ),
    ),
  );
  const usersThrough = (fields: readonly string[]): Map<string, string[]> => {
    const users = new Map<string, string[]>();
    for (const [folder, content] of byFolder) {
      for (const path of pathsListedIn(content, fields)) {
        const target = snapshot.resolve(posix.join(folder, path));
        // A kustomization in test data does not count as a user of the real manifests that it builds on.
        if (target && (!folderHints.isTestData(folder) || folderHints.isTestData(target.path)))
          memoize(users, target.path, () => []).push(folder);
      }
    }
    return users;
  };
  const [includers, patchers] = [usersThrough(RESOURCE_FIELDS), usersThrough(PATCHING_FIELDS)];
  for (const [index, { path }] of files.entries()) {
    const inflates = listAt(byFolder.get(parentOf(path)), "helmCharts").length > 0;
    if (inflates || CHANGES_KIND.test(texts[index] ?? "")) includers.set(path, [parentOf(path)]);
  }
  return {
    has: (folder) => byFolder.has(folder),
    isComponent: (folder) => stringAt(byFolder.get(folder), "kind") === "Component",
    isCommentedOut: (path) => commentedOut.has(path),
    including: (path) => includers.get(path) ?? [],
    patchingWith: (path) => patchers.get(path) ?? [],
  };
}
