import { posix } from "node:path";
import type { Snapshot } from "../../model/snapshot.ts";
import type { Side } from "../side.ts";
import type { Candidate, PassedOver } from "./candidate.ts";
import { chartCandidates, chartHolding } from "./charts.ts";
import { judgeFile } from "./files.ts";
import { folderOf, KUSTOMIZATION, type Kustomizations, readKustomizations } from "./kustomizations.ts";
import { type Hit, scan } from "./scan.ts";

const TEST_DATA = /(^|\/)(tests|testdata|test-data|fixtures?|e2e|golden|__\w+__|node_modules|vendor|\.git\w+)\//;
const SHARED_FOLDER = /(^|[-_])(base|bases|common|shared|components?|default|templates?)$/;

export interface Candidates {
  readonly candidates: Candidate[];
  readonly passedOver: PassedOver[];
  /** The files and folders among those that a kustomization includes. */
  readonly included: string[];
}

/** Everything that may be a root, judged by the files alone: nothing is rendered yet. */
export async function findCandidates({ snapshot, config, renderer }: Side): Promise<Candidates> {
  const [hits, kustomizations] = await Promise.all([
    scan(snapshot, config.exclude?.paths ?? [], renderer),
    readKustomizations(snapshot),
  ]);
  const found: (Candidate | PassedOver)[] = [];
  const charts = new Set<string>();
  /** By folder, whether it holds Applications. */
  const assembling = new Map<string, boolean>();
  const jsonnet: Hit[] = [];
  for (const hit of hits) {
    const { path, name } = hit.entry;
    const chart = chartHolding(path, snapshot);
    const users = KUSTOMIZATION.test(name) ? [] : kustomizations.including(path);
    if (TEST_DATA.test(path)) found.push({ path, reason: "test data or vendored code" });
    else if (chart !== undefined) {
      if (hit.namesApplications) charts.add(chart);
    } else if (/sonnet$/.test(name)) jsonnet.push(hit);
    else if (users.length > 0) {
      const judged = judgeFile(hit);
      const holdsApplications =
        hit.namesApplications && /argoproj\.io\/v1alpha1/.test(hit.text) && !(judged && "supportOnly" in judged);
      if (judged)
        for (const folder of users) assembling.set(folder, holdsApplications || assembling.get(folder) === true);
    } else if (!KUSTOMIZATION.test(name) && !name.endsWith(".tpl")) found.push(...loose(hit, kustomizations));
  }
  found.push(
    ...overlaysAbove(assembling, kustomizations),
    ...[...charts].flatMap((chart) => chartCandidates(chart, snapshot)),
  );
  found.push(...(await jsonnetPrograms(jsonnet, snapshot)));
  return {
    candidates: found.filter((each) => "root" in each),
    passedOver: found.filter((each) => "reason" in each),
    included: [...hits.map(({ entry }) => entry.path), ...assembling.keys()].filter(
      (path) => kustomizations.including(path).length + kustomizations.patchingWith(path).length > 0,
    ),
  };
}

/** A file that no kustomization lists as a resource. */
function loose(hit: Hit, kustomizations: Kustomizations): (Candidate | PassedOver)[] {
  const { path } = hit.entry;
  const judged = judgeFile(hit);
  const [patched] = kustomizations.patchingWith(path);
  if (!judged) return [];
  if (patched !== undefined) return [{ path, reason: `a patch of ${patched || "."}` }];
  return ["root" in judged && kustomizations.has(folderOf(path)) ? { ...judged, unlisted: true } : judged];
}

/** Climbs from the kustomizations that list Argo CD's objects to those that nothing builds on. */
function overlaysAbove(assembling: Map<string, boolean>, kustomizations: Kustomizations): (Candidate | PassedOver)[] {
  const pending = [...assembling.keys()];
  for (const folder of pending) {
    const holds = assembling.get(folder) === true;
    for (const user of kustomizations.including(folder)) {
      if (assembling.has(user) && (assembling.get(user) || !holds)) continue;
      assembling.set(user, holds);
      pending.push(user);
    }
  }
  return [...assembling].map(([folder, holdsApplications]) => {
    const path = folder || ".";
    const users = kustomizations.including(folder).filter((user) => !TEST_DATA.test(`${user}/`));
    // One overlay may build on its sibling and both be deployed.
    const isPeer = (user: string): boolean =>
      folderOf(user) === folderOf(folder) && !SHARED_FOLDER.test(posix.basename(folder));
    if (kustomizations.isComponent(folder)) return { path, reason: "a kustomize component" };
    if (TEST_DATA.test(`${folder}/`)) return { path, reason: "test data or vendored code" };
    if (users.length > 0 && !users.some(isPeer)) return { path, reason: `a base of ${users[0] || "."}` };
    return { kind: "kustomization", root: { path }, variant: posix.basename(folder), supportOnly: !holdsApplications };
  });
}

/** The programs that name an Application, or import a library that does. */
async function jsonnetPrograms(hits: readonly Hit[], snapshot: Snapshot): Promise<Candidate[]> {
  const naming = hits.filter(({ namesApplications }) => namesApplications).map(({ entry }) => entry);
  if (naming.length === 0) return [];
  const programs = snapshot
    .descendants("")
    .filter(({ kind, path }) => kind === "file" && path.endsWith(".jsonnet") && !TEST_DATA.test(path));
  const texts = await Promise.all(programs.map((program) => snapshot.text(program)));
  return programs
    .filter((program, index) => naming.some((entry) => entry === program || texts[index]?.includes(entry.name)))
    .map(({ path }) => ({ kind: "jsonnet", root: { path } }));
}
