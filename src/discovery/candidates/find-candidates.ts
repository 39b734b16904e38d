import type { Side } from "../../sides/side.ts";
import { KUSTOMIZATION_NAMES } from "../../support/kustomization-names.ts";
import { groupBy } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import type { ArgoFile } from "./argo-file.ts";
import { folderKey, type PassedOver, type RootCandidate, type SourceKey } from "./candidate.ts";
import { chartCandidates, chartHolding, chartsUsing, wrappersOfRemoteParents } from "./charts.ts";
import { type FolderHints, folderHintsOf } from "./folder-hints.ts";
import { helmfileCandidates } from "./helmfiles.ts";
import { isJsonnet, jsonnetCandidates } from "./jsonnet.ts";
import { type Kustomizations, readKustomizations } from "./kustomizations.ts";
import { judgeOverlays } from "./overlays.ts";
import { judgeFile } from "./plain-files.ts";
import { findArgoFiles, searchedFiles, type SearchedTree } from "./scan.ts";

export interface FoundCandidates {
  readonly candidates: readonly RootCandidate[];
  readonly passedOver: readonly PassedOver[];
  readonly argoFiles: readonly ArgoFile[];
  readonly folderHints: FolderHints;
  /** The resources, patches and bases that kustomizations use, and those that use each. */
  readonly included: ReadonlyMap<SourceKey, readonly string[]>;
}

const MANIFEST_FILE = /\.(ya?ml|json)$/;

type Role = "test" | "chart" | "jsonnet" | "resource" | "patch" | "loose" | "none";

/** Everything that may be a root, judged by the files alone: nothing is rendered yet. */
export async function findCandidates(side: Side): Promise<FoundCandidates> {
  const { snapshot } = side;
  const searched = searchedFiles(side);
  const argoFiles = await findArgoFiles(searched, side);
  const folderHints = folderHintsOf(argoFiles);
  const tree: SearchedTree = { searched, snapshot, folderHints };
  const graph = await readKustomizations(tree);
  const byRole = groupBy(argoFiles, (argoFile) => roleOf(argoFile, graph, tree));
  const all = (role: Role): ArgoFile[] => byRole.get(role) ?? [];
  const naming = (role: Role): ArgoFile["entry"][] =>
    all(role).flatMap((argoFile) => (argoFile.namesApplications ? argoFile.entry : []));
  // Test data counts here too, since a chart or a program in use may depend on a vendored library.
  const parts = argoFiles.flatMap((argoFile) => (argoFile.namesApplications ? argoFile.entry : []));
  const charts = new Set([...(await chartsUsing(parts, snapshot)), ...(await wrappersOfRemoteParents(tree))]);
  const overlays = judgeOverlays(all("resource"), graph, folderHints);

  const found: (RootCandidate | PassedOver)[] = [
    ...naming("test").map(({ path }) => ({ path, reason: "test data or vendored code" })),
    ...naming("patch").map(({ path }) => ({
      path,
      reason: `a patch of ${graph.patchingWith(path)[0] || "."}`,
      isUnused: true,
    })),
    ...all("loose").flatMap((argoFile) => judgeLoose(argoFile, graph) ?? []),
    ...overlays,
    ...(await chartCandidates(charts, tree)),
    ...(await jsonnetCandidates(parts, tree)),
    ...(await helmfileCandidates(charts, tree)),
  ];
  return {
    candidates: found.filter((each) => "root" in each),
    passedOver: found.filter((each) => "reason" in each),
    argoFiles,
    folderHints,
    included: new Map([
      ...all("resource").map(({ entry: { path } }) => [path, graph.including(path)] as const),
      ...all("patch").map(({ entry: { path } }) => [path, graph.patchingWith(path)] as const),
      ...overlays
        .filter((each) => "reason" in each)
        .map(({ path }) => [folderKey(path), graph.including(path)] as const),
    ]),
  };
}

/** What a file is a part of. A `loose` one is a plain manifest that nothing includes. */
function roleOf(
  { entry: { path, name } }: ArgoFile,
  graph: Kustomizations,
  { snapshot, folderHints }: SearchedTree,
): Role {
  if (graph.including(path).length > 0) return "resource";
  if (folderHints.isTestData(path)) return "test";
  if (chartHolding(path, snapshot) !== undefined) return "chart";
  if (isJsonnet(path)) return "jsonnet";
  if (graph.patchingWith(path).length > 0) return "patch";
  return KUSTOMIZATION_NAMES.includes(name) || !MANIFEST_FILE.test(name) ? "none" : "loose";
}

function judgeLoose(argoFile: ArgoFile, graph: Kustomizations): RootCandidate | PassedOver | undefined {
  const judged = judgeFile(argoFile);
  if (!judged || "reason" in judged) return judged;
  const { path } = argoFile.entry;
  return { ...judged, unlisted: graph.has(parentOf(path)), commentedOut: graph.isCommentedOut(path) };
}
