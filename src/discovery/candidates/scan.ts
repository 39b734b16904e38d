import { matchesGlob } from "../../argocd/glob.ts";
import { readsLikeDefinition } from "../../argocd/typos.ts";
import { readableText } from "../../git/readable-text.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import { MAY_MAKE_APPLICATIONS, NAMES_CONTROL_PLANE_OBJECT } from "../../queries/prefilters.ts";
import type { Side } from "../../sides/side.ts";
import { memoize } from "../../support/memo.ts";
import { SEARCHED_FILE } from "../heuristics.ts";
import type { ArgoFile } from "./argo-file.ts";
import type { FolderHints } from "./folder-hints.ts";

type Content = Omit<ArgoFile, "entry">;

/** The files that discovery looks at, and what their folders' names suggest. */
export interface SearchedTree {
  readonly searched: readonly TreeEntry[];
  readonly snapshot: Snapshot;
  readonly folderHints: FolderHints;
}

/**
 * Each file's result by its git object id, so that a file on both sides is read once. The key lives as long as the run.
 */
const contents = new WeakMap<Side["renderer"], Map<string, Promise<Content | undefined>>>();

/** The files that discovery looks at. */
export function searchedFiles({ snapshot, config }: Pick<Side, "snapshot" | "config">): TreeEntry[] {
  const globs = (config.exclude?.paths ?? []).flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/*`]);
  const isExcluded = (path: string): boolean => globs.some((glob) => matchesGlob(glob, path));
  return snapshot
    .descendants("")
    .filter(({ kind, path }) => kind === "file" && SEARCHED_FILE.test(path) && !isExcluded(path));
}

export async function findArgoFiles(files: readonly TreeEntry[], { snapshot, renderer }: Side): Promise<ArgoFile[]> {
  const known = memoize(contents, renderer, () => new Map<string, Promise<Content | undefined>>());
  const found = await Promise.all(files.map((entry) => memoize(known, entry.id, () => contentOf(entry, snapshot))));
  return files.flatMap((entry, index) => (found[index] ? [{ entry, ...found[index] }] : []));
}

/**
 * A file's text, or "" if the clone lacks it. `unreadableFileFindings` or the Application that reads it reports that.
 */
export async function textOrEmpty(entry: TreeEntry, snapshot: Snapshot): Promise<string> {
  return (await readableText(snapshot, entry)) ?? "";
}

async function contentOf(entry: TreeEntry, snapshot: Snapshot): Promise<Content | undefined> {
  const text = await textOrEmpty(entry, snapshot);
  if (!text.includes("argo") && !text.includes("proj.io/v1alpha1")) return undefined;
  const namesApplications = MAY_MAKE_APPLICATIONS.test(text);
  const isArgoFile = namesApplications || NAMES_CONTROL_PLANE_OBJECT.test(text) || readsLikeDefinition(text);
  return isArgoFile ? { text, namesApplications } : undefined;
}
