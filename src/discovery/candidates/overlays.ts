import { posix } from "node:path";
import { groupBy } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import { MAJORITY, SHARED_KUSTOMIZATION, UNDER_BASES } from "../heuristics.ts";
import type { ArgoFile } from "./argo-file.ts";
import type { PassedOver, RootCandidate } from "./candidate.ts";
import type { FolderHints } from "./folder-hints.ts";
import type { Kustomizations } from "./kustomizations.ts";
import { holdsApplications, judgeFile } from "./plain-files.ts";

/** Follows the files that kustomizations list up to the outermost kustomizations, which are the candidates. */
export function judgeOverlays(
  listed: readonly ArgoFile[],
  graph: Kustomizations,
  folderHints: FolderHints,
): (RootCandidate | PassedOver)[] {
  const withApplications = listed.filter(holdsApplications);
  const assembling = foldersAbove(withApplications, graph);
  const baseFolders = foldersOfBases(assembling, graph);
  const filesByUser = byUser(withApplications, ({ entry }) => graph.including(entry.path));
  const foldersByUser = byUser([...assembling], (folder) => graph.including(folder));

  const candidateFor = (folder: string): RootCandidate => ({
    kind: "kustomization",
    root: { path: folder || "." },
    controlPlaneOnly: !assembling.has(folder),
    unlisted: baseFolders.has(parentOf(folder)) || UNDER_BASES.test(folder),
    commentedOut: graph.isCommentedOut(folder),
    parts: () => [
      ...(filesByUser.get(folder) ?? [])
        .flatMap((argoFile) => judgeFile(argoFile) ?? [])
        .filter((each) => "root" in each),
      ...(foldersByUser.get(folder) ?? []).map(candidateFor),
    ],
  });
  const whyNoRoot = (folder: string): string | undefined => {
    if (graph.isComponent(folder)) return "a kustomize component";
    const users = graph.including(folder);
    return users.length === 0 || users.some((user) => areSiblingOverlays(folder, user))
      ? undefined
      : `a base of ${users[0] || "."}`;
  };
  return [...foldersAbove(listed, graph)].map((folder) => {
    const [path, reason] = [folder || ".", whyNoRoot(folder)];
    if (reason) return { path, reason, isUnused: true };
    return folderHints.isTestData(folder) ? { path, reason: "test data or vendored code" } : candidateFor(folder);
  });
}

/** The kustomizations that include any of these files, directly or through others. */
function foldersAbove(argoFiles: readonly ArgoFile[], graph: Kustomizations): Set<string> {
  const folders = new Set(argoFiles.flatMap(({ entry }) => graph.including(entry.path)));
  for (const folder of folders) for (const user of graph.including(folder)) folders.add(user);
  return folders;
}

/** One overlay may build on its sibling, and both be deployed. */
function areSiblingOverlays(base: string, user: string): boolean {
  return parentOf(user) === parentOf(base) && !SHARED_KUSTOMIZATION.test(posix.basename(base));
}

/** The folders whose kustomizations are, for the most part, bases of kustomizations elsewhere. */
function foldersOfBases(folders: ReadonlySet<string>, graph: Kustomizations): Set<string> {
  const isBase = (folder: string): boolean =>
    graph.including(folder).some((user) => user === parentOf(folder) || parentOf(user) !== parentOf(folder));
  const baseFolders = [...groupBy(folders, parentOf)].filter(
    ([, held]) => held.filter(isBase).length > held.length * MAJORITY,
  );
  return new Set(baseFolders.map(([parent]) => parent));
}

function byUser<T>(items: readonly T[], usersOf: (item: T) => readonly string[]): Map<string, T[]> {
  const uses = items.flatMap((item) => usersOf(item).map((user) => ({ user, item })));
  return new Map([...groupBy(uses, ({ user }) => user)].map(([user, used]) => [user, used.map(({ item }) => item)]));
}
