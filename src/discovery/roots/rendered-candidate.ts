import { loadInstance, type LoadOptions } from "../../fleet/load-instance.ts";
import { DEFAULT_NAMESPACE, withDefaults } from "../../fleet/spec.ts";
import type { App, AppSet, Definition, Instance } from "../../model/fleet.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { type Fault, NotEvaluatedError } from "../../support/errors.ts";
import { stringAt, toJsonText } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import { ANY_VALUES, type RootCandidate, folderKey, type SourceKey, sourceKeyOf } from "../candidates/candidate.ts";

/** What a candidate gives when it is taken for a root. */
export interface RenderedCandidate extends RootCandidate {
  readonly key: SourceKey;
  readonly fault: Fault | undefined;
  /** The files and folders that the root itself reads. */
  readonly inputs: readonly string[];
  /** Everything under it, at any depth. */
  readonly applications: readonly App[];
  readonly sets: readonly AppSet[];
  /** What no Argo CD can hold twice: its Applications, its projects, and the sets that gave nothing. */
  readonly names: readonly string[];
  /** The Applications and sets that it holds itself. */
  readonly own: readonly Definition[];
  /** The namespace that most of those name. */
  readonly namespace: string | undefined;
  /** What it and its Applications render. */
  readonly renders: ReadonlySet<SourceKey>;
  /** What its Applications would render, had they the plugin or the network that they need. */
  readonly wouldRender: ReadonlySet<SourceKey>;
  /** Folders that a set under it names but could not be expanded over. */
  readonly mayRender: readonly string[];
}

/** Thousands of walks in flight would spend their time in the garbage collector. */
const BATCH = 128;

export async function renderCandidates(candidates: readonly RootCandidate[], options: LoadOptions): Promise<RenderedCandidate[]> {
  const batches: RenderedCandidate[][] = [];
  for (let start = 0; start < candidates.length; start += BATCH) {
    const batch = candidates.slice(start, start + BATCH);
    batches.push(await Promise.all(batch.map((candidate) => renderCandidate(candidate, options))));
  }
  return batches.flat();
}

async function renderCandidate(candidate: RootCandidate, options: LoadOptions): Promise<RenderedCandidate> {
  const { config, snapshot } = options.side;
  const load = (namespace?: string): Promise<Instance> =>
    loadInstance(withDefaults({ name: "", namespace, roots: [candidate.root] }, config), options);
  const first = await load();
  const namespace = mostCommon(ownOf(first).map(({ object }) => stringAt(object, "metadata", "namespace")));
  // Cluster Secrets and settings count only in the control plane's namespace.
  const instance = (namespace ?? DEFAULT_NAMESPACE) === DEFAULT_NAMESPACE ? first : await load(namespace);
  const { roots, applications, sets } = instance;
  const [fault, inputs] = [roots[0]?.fault, roots[0]?.preparation.inputs ?? []];
  const isUnevaluated = ({ preparation }: App): boolean => preparation.fault instanceof NotEvaluatedError;
  return {
    ...candidate,
    key: sourceKeyOf(candidate),
    fault,
    inputs,
    applications,
    sets,
    names: namesIn(instance),
    own: ownOf(instance),
    namespace,
    renders: new Set([
      ...(fault instanceof NotEvaluatedError ? [] : keysOfInputs(inputs, candidate.root.path)),
      ...applications.filter((each) => !isUnevaluated(each)).flatMap(keysOf),
    ]),
    wouldRender: new Set(applications.filter(isUnevaluated).flatMap(keysOf)),
    mayRender: sets.filter(isIncomplete).flatMap((set) => foldersNamedBy(set, snapshot)),
  };
}

/** It gives projects, clusters or settings to an instance, and makes none by itself. */
export function isControlPlaneOnly({ own, fault, controlPlaneOnly }: RenderedCandidate): boolean {
  return own.length === 0 && (controlPlaneOnly === true || !fault);
}

/** Some of its Applications render further Applications. */
export function isAppOfApps(candidate: RenderedCandidate): boolean {
  return definitionsUnder(candidate).some(({ parent }) => parent.type === "application");
}

export function definitionsUnder({ applications, sets }: Pick<RenderedCandidate, "applications" | "sets">): Definition[] {
  return [...applications, ...sets].map(({ definition }) => definition);
}

export function mostCommon<T>(values: readonly (T | undefined)[]): T | undefined {
  const groups = groupBy(values.filter(Boolean), (value) => value);
  return [...groups.values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

function ownOf(instance: Instance): Definition[] {
  return definitionsUnder(instance).filter(({ parent }) => parent.type === "root");
}

function namesIn({ applications, sets, projects }: Instance): string[] {
  return [
    ...applications.map(({ namespace, name }) => `${namespace}/${name}`),
    ...sets.filter(({ generated }) => generated.length === 0).map(({ namespace, name }) => `set ${namespace}/${name}`),
    ...projects.map(({ namespace, name }) => `project ${namespace}/${name}`),
  ];
}

function keysOf({ preparation: { sources, inputs }, definition }: App): SourceKey[] {
  const folders = sources
    .filter(({ tool, fetched }) => fetched?.local && tool !== "none")
    .flatMap(({ directory, valueFiles }) => [
      folderKey(directory),
      ...(definition.generated ? [folderKey(directory, ANY_VALUES)] : []),
      ...valueFiles.map(({ path }) => folderKey(directory, path)),
    ]);
  return [...folders, ...keysOfInputs(inputs)];
}

/** The files, and the charts that are pulled in as dependencies or by a kustomization. */
function keysOfInputs(inputs: readonly string[], self?: string): SourceKey[] {
  const charts = inputs.filter((path) => path.endsWith("/Chart.yaml")).map(parentOf);
  return [...inputs, ...charts.filter((chart) => chart !== self).map((chart) => folderKey(chart))];
}

/** One that picks none of the known clusters is taken to be for others. */
function isIncomplete({ fault, gaps, generated, definition }: AppSet): boolean {
  if (fault !== undefined || gaps.length > 0) return true;
  return generated.length === 0 && toJsonText(definition.object.spec).includes('"clusters":');
}

/** The fixed start of each path in a set. */
function foldersNamedBy({ definition: { object } }: AppSet, snapshot: Snapshot): string[] {
  const starts = toJsonText(object.spec).match(/(?<=:")[\w.-]+\/[\w./-]*/g) ?? [];
  return starts.map((start) => start.replace(/\/$/, "")).filter((path) => snapshot.entry(path)?.kind === "directory");
}
