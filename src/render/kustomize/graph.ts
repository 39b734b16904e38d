// Joins a kustomization and all that it includes into the inputs of one `kustomize build`.

import type { Snapshot } from "../../model/snapshot.ts";
import type { Sources } from "../../model/sources.ts";
import { asFault, type Fault, RefusedError } from "../../support/errors.ts";
import { MAX_SOURCE_FILES } from "../../support/limits.ts";
import { memoize, once } from "../../support/memo.ts";
import { childOf } from "../../support/paths.ts";
import { hashOf } from "../../system/hash.ts";
import type { Source } from "../contract.ts";
import { limitFault } from "../faults.ts";
import { combineFeatures, type TemplateFeatures } from "../helm/analysis/features.ts";
import type { InputGroups } from "../input-groups.ts";
import { digestOf, type Input, type Layout } from "../inputs.ts";
import { memoAcrossSides, memoPerSide, type Reusable } from "../reuse.ts";
import type { BuildOptions } from "./build-options.ts";
import { additionsOf } from "./edits.ts";
import { scanFolder } from "./folder.ts";
import type { Clone, FolderScan, HelmChartsEntry, KustomizeFolder } from "./scan.ts";

/** Where the source's own repository is laid out. Remote bases stand beside it. */
export const MOUNT = "wetdiff-source";

/** All that one `kustomize build` reads. */
export interface KustomizeGraph extends Reusable {
  layout(): Layout;
  readonly size: number;
  readonly digest: string;
  /** By kustomization. */
  readonly inputs: InputGroups;
  /** Set when it inflates charts. */
  readonly charts: TemplateFeatures | undefined;
  readonly helmCharts: readonly HelmChartsEntry[];
  readonly neededOptions: readonly string[];
  readonly standIns: readonly string[];
  /** Set when every file is one of this snapshot's, unchanged and at its own path. */
  verbatimFrom(): Snapshot | undefined;
  readonly fault: Fault | undefined;
}

const graphs = memoAcrossSides<KustomizeGraph>();
const scans = memoPerSide<FolderScan>();
const digests = new WeakMap<FolderScan, string>();

export function graphOf(source: Source, options: BuildOptions): Promise<KustomizeGraph> {
  const { request, fetched, directory, services } = source;
  const { sources } = request;
  const additions = additionsOf(source);
  const variant = JSON.stringify(options.enablesHelm && request.repositories);
  const scan = (place: KustomizeFolder): Promise<FolderScan> =>
    scans({ sources, fetched: place.fetched }, `${variant} ${nameOf(place)}`, () =>
      scanFolder(place, { request, options }),
    );
  const start: KustomizeFolder = { fetched, mount: MOUNT, directory };
  const key = JSON.stringify([variant, directory, fetched.snapshot.entry(directory)?.id, additions]);
  return graphs(services, { sources, fetched }, key, async () => {
    const first = await (additions ? scanFolder(start, { request, options, additions }) : scan(start));
    return joined(await closure(start, first, scan), fetched.snapshot);
  });
}

/** The same build, with some of its files replaced. */
export function graphWith(graph: KustomizeGraph, replaced: Layout): KustomizeGraph {
  const layout = new Map([...graph.layout(), ...replaced]);
  const digest = hashOf([graph.digest, digestOf(replaced)]);
  return { ...graph, layout: () => layout, digest, verbatimFrom: () => undefined };
}

/** Scans every kustomization that the first includes, directly or not. A cycle is left for kustomize to report. */
async function closure(
  start: KustomizeFolder,
  first: FolderScan,
  scan: (place: KustomizeFolder) => Promise<FolderScan>,
): Promise<FolderScan[]> {
  const seen = new Set([nameOf(start)]);
  const all = [first];
  for (let wave = [first]; wave.length > 0 && seen.size <= MAX_SOURCE_FILES; all.push(...wave)) {
    const named = wave.flatMap(({ folders }) => folders);
    wave = await Promise.all(named.filter((place) => !seen.has(nameOf(place)) && seen.add(nameOf(place))).map(scan));
  }
  return all;
}

function joined(all: readonly FolderScan[], snapshot: Snapshot): KustomizeGraph {
  const size = all.reduce((sum, scan) => sum + scan.layout.size, 0);
  const faults = all.flatMap((scan) => scan.faults);
  if (size > MAX_SOURCE_FILES) faults.push(limitFault(`kustomize would read more than ${MAX_SOURCE_FILES} files`));
  const charts = all.flatMap((scan) => scan.charts);
  const clones = all.flatMap((scan) => scan.clones);
  const layout = once(() => mergedLayout(all));
  const isOwn = ([path, input]: [string, Input]): boolean =>
    input.fetched?.snapshot === snapshot && path === childOf(MOUNT, input.path);
  return {
    layout,
    size,
    digest: hashOf(all.map((scan) => memoize(digests, scan, () => digestOf(scan.layout)))),
    inputs: all.map((scan) => scan.inputs),
    charts: charts.length > 0 ? combineFeatures(charts) : undefined,
    helmCharts: all.flatMap((scan) => scan.helmCharts),
    neededOptions: [...new Set(all.flatMap((scan) => [...scan.neededOptions]))],
    standIns: all.flatMap((scan) => [...scan.standIns]),
    verbatimFrom: () => (charts.length === 0 && [...layout()].every(isOwn) ? snapshot : undefined),
    fault: faults.find((fault) => fault instanceof RefusedError) ?? faults[0],
    watched: all.flatMap((scan) => scan.watched),
    holdsFor: clones.length > 0 ? (sources) => areSame(clones, sources) : undefined,
  };
}

/** If one kustomization rewrote a file and another names the original, the rewritten copy wins. */
function mergedLayout(all: readonly FolderScan[]): Layout {
  const layout = new Map<string, Input>();
  for (const scan of all) {
    for (const [path, input] of scan.layout) if (!layout.has(path) || !input.fetched) layout.set(path, input);
  }
  return layout;
}

/** A remote base may be this very repository, and so differ from side to side. */
async function areSame(clones: readonly Clone[], sources: Sources): Promise<boolean> {
  const isSame = async ({ repoURL, revision, result }: Clone): Promise<boolean> => {
    const now = await sources.git(repoURL, revision).catch(asFault);
    if (now instanceof Error || result instanceof Error) return now === result;
    return now.snapshot === result.snapshot && now.local === result.local;
  };
  return (await Promise.all(clones.map(isSame))).every(Boolean);
}

function nameOf({ mount, directory }: KustomizeFolder): string {
  return childOf(mount, directory);
}
