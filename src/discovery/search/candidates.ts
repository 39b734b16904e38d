import { groupBy } from "../../model/memo.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { parentOf } from "../../render/paths.ts";
import type { Side } from "../side.ts";
import { type Candidate, folderMark, type Mark, type PassedOver } from "./candidate.ts";
import { chartCandidates, chartHolding, wrappersOfRemoteParents } from "./charts.ts";
import { judgeFile } from "./files.ts";
import { isJsonnet, jsonnetCandidates } from "./jsonnet.ts";
import { KUSTOMIZATION, type Kustomizations, readKustomizations } from "./kustomizations.ts";
import { judgeOverlays } from "./overlays.ts";
import { isTestData } from "./places.ts";
import { type Hit, scan, searchedFiles } from "./scan.ts";

export interface Candidates {
  readonly candidates: readonly Candidate[];
  readonly passedOver: readonly PassedOver[];
  /** The resources, patches and bases that kustomizations use, and those that use each. */
  readonly included: ReadonlyMap<Mark, readonly string[]>;
}

type Role = "test" | "chart" | "jsonnet" | "resource" | "patch" | "loose" | "none";

/** Everything that may be a root, judged by the files alone: nothing is rendered yet. */
export async function findCandidates(side: Side): Promise<Candidates> {
  const { snapshot } = side;
  const searched = searchedFiles(side);
  const [hits, graph] = await Promise.all([scan(searched, side), readKustomizations(searched, snapshot)]);
  const byRole = groupBy(hits, (hit) => roleOf(hit, graph, snapshot));
  const all = (role: Role): Hit[] => byRole.get(role) ?? [];
  const naming = (role: Role): Hit["entry"][] => all(role).flatMap((hit) => (hit.namesApplications ? hit.entry : []));
  const charts = new Set([
    ...naming("chart").flatMap(({ path }) => chartHolding(path, snapshot) ?? []),
    ...(await wrappersOfRemoteParents(searched, snapshot)),
  ]);
  const overlays = judgeOverlays(all("resource"), graph);

  const found: (Candidate | PassedOver)[] = [
    ...naming("test").map(({ path }) => ({ path, reason: "test data or vendored code" })),
    ...naming("patch").map(({ path }) => ({ path, reason: `a patch of ${graph.patchingWith(path)[0] || "."}` })),
    ...all("loose").flatMap((hit) => judgeLoose(hit, graph) ?? []),
    ...overlays,
    ...(await chartCandidates(charts, searched, snapshot)),
    ...(await jsonnetCandidates(naming("jsonnet"), searched, snapshot)),
  ];
  return {
    candidates: found.filter((each) => "root" in each),
    passedOver: found.filter((each) => "reason" in each),
    included: new Map([
      ...all("resource").map(({ entry: { path } }) => [path, graph.including(path)] as const),
      ...all("patch").map(({ entry: { path } }) => [path, graph.patchingWith(path)] as const),
      ...overlays
        .filter((each) => "reason" in each)
        .map(({ path }) => [folderMark(path), graph.including(path)] as const),
    ]),
  };
}

function roleOf({ entry: { path, name } }: Hit, graph: Kustomizations, snapshot: Snapshot): Role {
  if (graph.including(path).length > 0) return "resource";
  if (isTestData(path)) return "test";
  if (chartHolding(path, snapshot) !== undefined) return "chart";
  if (isJsonnet(path)) return "jsonnet";
  if (graph.patchingWith(path).length > 0) return "patch";
  return KUSTOMIZATION.test(name) || name.endsWith(".tpl") ? "none" : "loose";
}

function judgeLoose(hit: Hit, graph: Kustomizations): Candidate | PassedOver | undefined {
  const judged = judgeFile(hit);
  if (!judged || "reason" in judged) return judged;
  const { path } = hit.entry;
  return { ...judged, unlisted: graph.has(parentOf(path)), commentedOut: graph.isCommentedOut(path) };
}
