import { posix } from "node:path";
import type { Change } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import { memoize } from "../support/memo.ts";

type ChangedFiles = Pick<Change, "changedFiles">;

const indexes = new WeakMap<ChangedFiles, Map<string, string[]>>();

/** The changed files at or under any of these paths. */
export function changedUnder(paths: readonly string[], change: ChangedFiles): string[] {
  const index = memoize(indexes, change, () => indexByFolder(change.changedFiles));
  const found = new Set<string>();
  for (const path of paths) index.get(path === "." ? "" : path)?.forEach((file) => found.add(file));
  return [...found];
}

/**
 * The changed files that a render reads, except a chart's README and the values files that this render does not use.
 */
export function changedInputs(preparation: Preparation, change: ChangedFiles): string[] {
  const changed = changedUnder(preparation.inputs, change);
  if (changed.length === 0) return changed;
  const charts = preparation.sources.filter(({ tool }) => tool === "helm");
  const used = new Set(charts.flatMap(({ valueFiles }) => valueFiles.map(({ path }) => path)));
  const isUnused = (file: string): boolean =>
    !used.has(file) &&
    charts.some(({ directory }) =>
      /^(?:README\.md|values[-.][^/]+\.ya?ml)$/.test(posix.relative(`/${directory}`, `/${file}`)),
    );
  return changed.filter((file) => !isUnused(file));
}

function indexByFolder(files: readonly string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const file of files) {
    const names = file.split("/");
    for (let depth = 0; depth <= names.length; depth++) {
      memoize(index, names.slice(0, depth).join("/"), () => []).push(file);
    }
  }
  return index;
}
