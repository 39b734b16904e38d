import { posix } from "node:path";
import { groupBy } from "../support/memo.ts";
import { parentOf } from "../support/paths.ts";
import type { Candidate, PassedOver } from "./candidate.ts";
import { holdsApplications, judgeFile } from "./files.ts";
import type { Kustomizations } from "./kustomizations.ts";
import type { Places } from "./places.ts";
import type { Hit } from "./scan.ts";

const UNDER_BASES = /(^|\/)bases?\//;
const SHARED_FOLDER = /(^|[-_])(base|bases|common|shared|components?|default|templates?)$/;

/** Climbs from the files that kustomizations list to the kustomizations that nothing builds on. */
export function judgeOverlays(
  listed: readonly Hit[],
  graph: Kustomizations,
  places: Places,
): (Candidate | PassedOver)[] {
  const holders = listed.filter(holdsApplications);
  const assembling = foldersAbove(holders, graph);
  const shelves = shelvesOfBases(assembling, graph);
  const filesByUser = byUser(holders, ({ entry }) => graph.including(entry.path));
  const foldersByUser = byUser([...assembling], (folder) => graph.including(folder));

  const candidateFor = (folder: string): Candidate => ({
    kind: "kustomization",
    root: { path: folder || "." },
    supportOnly: !assembling.has(folder),
    unlisted: shelves.has(parentOf(folder)) || UNDER_BASES.test(folder),
    commentedOut: graph.isCommentedOut(folder),
    parts: () => [
      ...(filesByUser.get(folder) ?? []).flatMap((hit) => judgeFile(hit) ?? []).filter((each) => "root" in each),
      ...(foldersByUser.get(folder) ?? []).map(candidateFor),
    ],
  });
  const whyNoRoot = (folder: string): string | undefined => {
    if (graph.isComponent(folder)) return "a kustomize component";
    const users = graph.including(folder);
    return users.length === 0 || users.some((user) => arePeers(folder, user))
      ? undefined
      : `a base of ${users[0] || "."}`;
  };
  return [...foldersAbove(listed, graph)].map((folder) => {
    const [path, reason] = [folder || ".", whyNoRoot(folder)];
    if (reason) return { path, reason, isUnused: true };
    return places.isTestData(folder) ? { path, reason: "test data or vendored code" } : candidateFor(folder);
  });
}

/** The kustomizations that include any of these files, at any remove. */
function foldersAbove(hits: readonly Hit[], graph: Kustomizations): Set<string> {
  const folders = new Set(hits.flatMap(({ entry }) => graph.including(entry.path)));
  for (const folder of folders) for (const user of graph.including(folder)) folders.add(user);
  return folders;
}

/** One overlay may build on its sibling, and both be deployed. */
function arePeers(base: string, user: string): boolean {
  return parentOf(user) === parentOf(base) && !SHARED_FOLDER.test(posix.basename(base));
}

/** The folders whose kustomizations are, for the most part, bases of kustomizations elsewhere. */
function shelvesOfBases(folders: ReadonlySet<string>, graph: Kustomizations): Set<string> {
  const isBase = (folder: string): boolean =>
    graph.including(folder).some((user) => user === parentOf(folder) || parentOf(user) !== parentOf(folder));
  const shelves = [...groupBy(folders, parentOf)].filter(([, held]) => held.filter(isBase).length * 2 > held.length);
  return new Set(shelves.map(([visibility]) => visibility));
}

function byUser<T>(items: readonly T[], usersOf: (item: T) => readonly string[]): Map<string, T[]> {
  const uses = items.flatMap((item) => usersOf(item).map((user) => ({ user, item })));
  return new Map([...groupBy(uses, ({ user }) => user)].map(([user, used]) => [user, used.map(({ item }) => item)]));
}
