import { posix } from "node:path";
import type { TreeEntry } from "../../model/snapshot.ts";
import { memoize } from "../../support/memo.ts";
import type { RootCandidate } from "./candidate.ts";
import { type SearchedTree, textOrEmpty } from "./scan.ts";

const IMPORTED = /(?<=\bimport\s*["'])[^"'\n]+/g;

/** The Jsonnet programs that name an Application, or import a library that does, directly or through others. */
export async function jsonnetCandidates(
  naming: readonly TreeEntry[],
  { searched, snapshot, folderHints }: SearchedTree,
): Promise<RootCandidate[]> {
  const reached = new Set(naming.map(({ path }) => path).filter(isJsonnet));
  if (reached.size === 0) return [];
  const files = searched.filter(({ path }) => isJsonnet(path));
  const texts = await Promise.all(files.map((file) => textOrEmpty(file, snapshot)));
  const importers = new Map<string, string[]>();
  for (const [index, { path }] of files.entries()) {
    for (const imported of texts[index]?.match(IMPORTED) ?? []) {
      const target = snapshot.resolve(posix.join(posix.dirname(path), imported));
      if (target) memoize(importers, target.path, () => []).push(path);
    }
  }
  for (const path of reached) for (const importer of importers.get(path) ?? []) reached.add(importer);
  return [...reached]
    .filter((path) => path.endsWith(".jsonnet") && !folderHints.isTestData(path))
    .map((path) => ({ kind: "jsonnet", root: { path } }));
}

export function isJsonnet(path: string): boolean {
  return /\.(j|lib)sonnet$/.test(path);
}
