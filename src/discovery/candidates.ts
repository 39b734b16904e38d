import type { Side } from "../sides/side.ts";
import { KUSTOMIZATION_NAMES } from "../support/kustomization-names.ts";
import { groupBy } from "../support/memo.ts";
import { parentOf } from "../support/paths.ts";
import { type Candidate, folderMark, type Mark, type PassedOver } from "./candidate.ts";
import { chartCandidates, chartHolding, chartsUsing, wrappersOfRemoteParents } from "./charts.ts";
import { judgeFile } from "./files.ts";
import { isJsonnet, jsonnetCandidates } from "./jsonnet.ts";
import { type Kustomizations, readKustomizations } from "./kustomizations.ts";
import { judgeOverlays } from "./overlays.ts";
import { type Places, placesOf } from "./places.ts";
import { type Hit, scan, searchedFiles, type SearchedTree } from "./scan.ts";

export interface Candidates {
  readonly candidates: readonly Candidate[];
  readonly passedOver: readonly PassedOver[];
  readonly hits: readonly Hit[];
  readonly places: Places;
  /** The resources, patches and bases that kustomizations use, and those that use each. */
  readonly included: ReadonlyMap<Mark, readonly string[]>;
}

const MANIFEST_FILE = /\.(ya?ml|json)$/;

type Role = "test" | "chart" | "jsonnet" | "resource" | "patch" | "loose" | "none";

/** Everything that may be a root, judged by the files alone: nothing is rendered yet. */
export async function findCandidates(side: Side): Promise<Candidates> {
  const { snapshot } = side;
  const searched = searchedFiles(side);
  const hits = await scan(searched, side);
  const places = placesOf(hits);
  const tree: SearchedTree = { searched, snapshot, places };
  const graph = await readKustomizations(tree);
  const byRole = groupBy(hits, (hit) => roleOf(hit, graph, tree));
  const all = (role: Role): Hit[] => byRole.get(role) ?? [];
  const naming = (role: Role): Hit["entry"][] => all(role).flatMap((hit) => (hit.namesApplications ? hit.entry : []));
  // Test data counts here too, since a chart or a program in use may depend on a vendored library.
  const parts = hits.flatMap((hit) => (hit.namesApplications ? hit.entry : []));
  const charts = new Set([...(await chartsUsing(parts, snapshot)), ...(await wrappersOfRemoteParents(tree))]);
  const overlays = judgeOverlays(all("resource"), graph, places);

  const found: (Candidate | PassedOver)[] = [
    ...naming("test").map(({ path }) => ({ path, reason: "test data or vendored code" })),
    ...naming("patch").map(({ path }) => ({
      path,
      reason: `a patch of ${graph.patchingWith(path)[0] || "."}`,
      isUnused: true,
    })),
    ...all("loose").flatMap((hit) => judgeLoose(hit, graph) ?? []),
    ...overlays,
    ...(await chartCandidates(charts, tree)),
    ...(await jsonnetCandidates(parts, tree)),
  ];
  return {
    candidates: found.filter((each) => "root" in each),
    passedOver: found.filter((each) => "reason" in each),
    hits,
    places,
    included: new Map([
      ...all("resource").map(({ entry: { path } }) => [path, graph.including(path)] as const),
      ...all("patch").map(({ entry: { path } }) => [path, graph.patchingWith(path)] as const),
      ...overlays
        .filter((each) => "reason" in each)
        .map(({ path }) => [folderMark(path), graph.including(path)] as const),
    ]),
  };
}

function roleOf({ entry: { path, name } }: Hit, graph: Kustomizations, { snapshot, places }: SearchedTree): Role {
  if (graph.including(path).length > 0) return "resource";
  if (places.isTestData(path)) return "test";
  if (chartHolding(path, snapshot) !== undefined) return "chart";
  if (isJsonnet(path)) return "jsonnet";
  if (graph.patchingWith(path).length > 0) return "patch";
  return KUSTOMIZATION_NAMES.includes(name) || !MANIFEST_FILE.test(name) ? "none" : "loose";
}

function judgeLoose(hit: Hit, graph: Kustomizations): Candidate | PassedOver | undefined {
  const judged = judgeFile(hit);
  if (!judged || "reason" in judged) return judged;
  const { path } = hit.entry;
  return { ...judged, unlisted: graph.has(parentOf(path)), commentedOut: graph.isCommentedOut(path) };
}
