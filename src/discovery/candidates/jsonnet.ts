import { posix } from "node:path";
import type { TreeEntry } from "../../model/snapshot.ts";
import { tankaLibraries, tankaRootOf } from "../../render/tanka/project.ts";
import { memoize } from "../../support/memo.ts";
import { childOf, parentOf } from "../../support/paths.ts";
import type { RootCandidate } from "./candidate.ts";
import { type SearchedTree, textOrEmpty } from "./scan.ts";

const IMPORTED = /(?<=\bimport\s*["'])[^"'\n]+/g;
const MAKES_TANKA_ENVIRONMENT = /tanka\.dev\/v1|\.environment\.new\(/;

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
    const root = tankaRootOf(snapshot, parentOf(path));
    const folders = root === undefined ? [parentOf(path)] : tankaLibraries(root, parentOf(path));
    for (const imported of texts[index]?.match(IMPORTED) ?? []) {
      const target = folders.map((folder) => snapshot.resolve(posix.join(folder, imported))).find(Boolean);
      if (target) memoize(importers, target.path, () => []).push(path);
    }
  }
  const inline = new Set(
    files.filter((_, index) => MAKES_TANKA_ENVIRONMENT.test(texts[index] ?? "")).map(({ path }) => path),
  );
  for (const paths of [reached, inline])
    for (const path of paths) for (const importer of importers.get(path) ?? []) paths.add(importer);
  const isTanka = (path: string): boolean =>
    posix.basename(path) === "main.jsonnet" &&
    tankaRootOf(snapshot, parentOf(path)) !== undefined &&
    (inline.has(path) || snapshot.resolve(childOf(parentOf(path), "spec.json")) !== undefined);
  return [...reached]
    .filter((path) => path.endsWith(".jsonnet") && !folderHints.isTestData(path))
    .map((path) => ({ kind: "jsonnet", root: isTanka(path) ? { path, plugin: { name: "tanka" } } : { path } }));
}

export function isJsonnet(path: string): boolean {
  return /\.(j|lib)sonnet$/.test(path);
}
