import { posix } from "node:path";
import { remember } from "../../model/memo.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import type { Candidate } from "./candidate.ts";
import { isTestData } from "./places.ts";
import { textOf } from "./scan.ts";

const IMPORTED = /(?<=\bimport\s*["'])[^"'\n]+/g;

/** The programs that name an Application, or import a library that does, at any remove. */
export async function jsonnetCandidates(
  naming: readonly TreeEntry[],
  searched: readonly TreeEntry[],
  snapshot: Snapshot,
): Promise<Candidate[]> {
  if (naming.length === 0) return [];
  const files = searched.filter(({ path }) => isJsonnet(path) && !isTestData(path));
  const texts = await Promise.all(files.map((file) => textOf(file, snapshot)));
  const importers = new Map<string, string[]>();
  for (const [index, { path }] of files.entries()) {
    for (const imported of texts[index]?.match(IMPORTED) ?? []) {
      const target = snapshot.resolve(posix.join(posix.dirname(path), imported));
      if (target) remember(importers, target.path, () => []).push(path);
    }
  }
  const reached = new Set(naming.map(({ path }) => path));
  for (const path of reached) for (const importer of importers.get(path) ?? []) reached.add(importer);
  return [...reached].filter((path) => path.endsWith(".jsonnet")).map((path) => ({ kind: "jsonnet", root: { path } }));
}

export function isJsonnet(path: string): boolean {
  return /\.(j|lib)sonnet$/.test(path);
}
