import { posix } from "node:path";
import { loadInstance, type LoadOptions } from "../../fleet/load-instance.ts";
import { DEFAULT_NAMESPACE, valueFilesOf, withDefaults } from "../../fleet/spec.ts";
import type { App, AppSet, Definition, Instance } from "../../model/fleet.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { type Fault, NotEvaluatedError } from "../../support/errors.ts";
import { mapInBatches } from "../../support/in-turns.ts";
import { stringAt, toJsonText } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import { ANY_VALUES, folderKey, type RootCandidate, type SourceKey, sourceKeyOf } from "../candidates/candidate.ts";
import { textOrEmpty } from "../candidates/scan.ts";
import { NAMESPACE_VALUE } from "../heuristics.ts";

/** A candidate, loaded as if it were the only root of an instance. */
export interface RenderedCandidate extends RootCandidate {
  readonly key: SourceKey;
  readonly fault: Fault | undefined;
  /** The files and folders that the root itself reads. */
  readonly inputs: readonly string[];
  /** Every Application under it, at any depth. */
  readonly applications: readonly App[];
  readonly sets: readonly AppSet[];
  /**
   * The names that are unique within one Argo CD: of its Applications, its projects, and its sets that generated
   * nothing.
   */
  readonly names: readonly string[];
  /** The Applications and sets that the root itself renders. */
  readonly own: readonly Definition[];
  /** The most common namespace among `own`. */
  readonly namespace: string | undefined;
  /** What it and its Applications render. */
  readonly renders: ReadonlySet<SourceKey>;
  /** What its Applications would render, had they the plugin or the network that they need. */
  readonly wouldRender: ReadonlySet<SourceKey>;
  /** Folders that a set under it names but could not be expanded over. */
  readonly mayRender: readonly string[];
}

export function renderCandidates(
  candidates: readonly RootCandidate[],
  options: LoadOptions,
): Promise<RenderedCandidate[]> {
  return mapInBatches(candidates, (candidate) => renderCandidate(candidate, options));
}

async function renderCandidate(candidate: RootCandidate, options: LoadOptions): Promise<RenderedCandidate> {
  const { config, snapshot } = options.side;
  const load = (namespace?: string): Promise<Instance> =>
    loadInstance(withDefaults({ name: "", namespace, roots: [candidate.root] }, config), options);
  const expected = (await namespaceInValues(candidate, snapshot)) ?? DEFAULT_NAMESPACE;
  const first = await load(expected);
  const namespace = mostCommon(ownOf(first).map(({ object }) => stringAt(object, "metadata", "namespace")));
  // Cluster Secrets and settings count only in the control plane's namespace.
  const isSettled = ownOf(first).length === 0 || (namespace ?? DEFAULT_NAMESPACE) === expected;
  const instance = isSettled ? first : await load(namespace);
  const { roots, applications, sets } = instance;
  const [fault, inputs] = [roots[0]?.fault, roots[0]?.preparation.inputs ?? []];
  const isUnevaluated = ({ preparation }: App): boolean => preparation.fault instanceof NotEvaluatedError;
  return {
    key: sourceKeyOf(candidate),
    ...candidate,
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

/** The control plane's namespace, if a chart's values give it. That spares a first load in the wrong one. */
async function namespaceInValues({ kind, root }: RootCandidate, snapshot: Snapshot): Promise<string | undefined> {
  const paths = kind === "chart" ? [posix.join(root.path, "values.yaml"), ...valueFilesOf(root)] : [];
  const files = paths.flatMap((path) => snapshot.resolve(path) ?? []).filter((entry) => entry.kind === "file");
  const texts = await Promise.all(files.map((file) => textOrEmpty(file, snapshot)));
  return texts.map((text) => NAMESPACE_VALUE.exec(text)?.[1]).findLast(Boolean);
}

/** It holds only projects, clusters or settings, so it joins an instance but does not make one. */
export function isControlPlaneOnly({ own, fault, controlPlaneOnly }: RenderedCandidate): boolean {
  return own.length === 0 && (controlPlaneOnly === true || !fault);
}

/** Some of its Applications render further Applications. */
export function isAppOfApps(candidate: RenderedCandidate): boolean {
  return definitionsUnder(candidate).some(({ parent }) => parent.type === "application");
}

export function definitionsUnder({
  applications,
  sets,
}: Pick<RenderedCandidate, "applications" | "sets">): Definition[] {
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

/** Whether a set may have more Applications than it generated here, such as for clusters that git does not list. */
function isIncomplete({ fault, gaps, generated, definition }: AppSet): boolean {
  if (fault !== undefined || gaps.length > 0) return true;
  return generated.length === 0 && toJsonText(definition.object.spec).includes('"clusters":');
}

/** The folders of this repository that a set names: the part of each path before the first placeholder or wildcard. */
function foldersNamedBy({ definition: { object } }: AppSet, snapshot: Snapshot): string[] {
  const starts = toJsonText(object.spec).match(/(?<=:")[\w.-]+\/[\w./-]*/g) ?? [];
  return starts.map((start) => start.replace(/\/$/, "")).filter((path) => snapshot.entry(path)?.kind === "directory");
}
