import { posix } from "node:path";
import type { App, AppSet, Definition, Instance, Root } from "../../model/fleet.ts";
import { stringAt, toJsonText } from "../../model/json.ts";
import { groupBy } from "../../model/memo.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { DEFAULT_NAMESPACE, valueFilesOf, withDefaults } from "../spec.ts";
import { walkInstance, type WalkOptions } from "../walk.ts";
import type { Candidate } from "./candidate.ts";

/** What a candidate gives when it is taken for a root. */
export interface Trial extends Candidate {
  readonly walked: Root | undefined;
  /** Everything under it, at any depth. */
  readonly applications: readonly App[];
  readonly sets: readonly AppSet[];
  readonly projects: readonly Definition[];
  /** The Applications and sets that it holds itself. */
  readonly own: readonly Definition[];
  /** The namespace that most of those name. */
  readonly namespace: string | undefined;
  /** Marks of what its Applications render, to be compared with another candidate's `markOf`. */
  readonly renders: ReadonlySet<string>;
  /** Folders that a set under it names but could not be expanded over. */
  readonly mayRender: readonly string[];
}

export async function tryCandidate(candidate: Candidate, options: WalkOptions): Promise<Trial> {
  const { config, snapshot } = options.side;
  const walk = (namespace?: string): Promise<Instance> =>
    walkInstance(withDefaults({ name: "", namespace, roots: [candidate.root] }, config), options);
  const first = await walk();
  const namespace = commonest(ownOf(first).map(({ object }) => stringAt(object, "metadata", "namespace")));
  // Cluster Secrets and settings count only in the control plane's namespace.
  const instance = (namespace ?? DEFAULT_NAMESPACE) === DEFAULT_NAMESPACE ? first : await walk(namespace);
  const { roots, applications, sets, projects } = instance;
  return {
    ...candidate,
    walked: roots[0],
    applications,
    sets,
    projects,
    own: ownOf(instance),
    namespace,
    renders: new Set(applications.flatMap(marksOf)),
    mayRender: sets
      .filter(({ fault, gaps }) => fault ?? gaps.length > 0)
      .flatMap((set) => foldersNamedBy(set, snapshot)),
  };
}

/** A file by its path, a kustomization or chart by its folder, a chart with a values file by both. */
export function markOf({ kind, root }: Candidate): string {
  return kind === "file" || kind === "jsonnet" ? root.path : [`${root.path}/`, ...valueFilesOf(root)].join(" ");
}

export function commonest<T>(values: readonly (T | undefined)[]): T | undefined {
  const groups = groupBy(values.filter(Boolean), (value) => value);
  return [...groups.values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

function ownOf({ applications, sets }: Instance): Definition[] {
  return [...applications, ...sets].map(({ definition }) => definition).filter(({ parent }) => parent.type === "root");
}

function marksOf({ preparation: { sources, inputs } }: App): string[] {
  const folders = sources.flatMap(({ tool, fetched, directory, valueFiles }) => {
    if (!fetched?.local || tool === "none") return [];
    const folder = `${directory || "."}/`;
    return [folder, ...valueFiles.map(({ path }) => `${folder} ${path}`)];
  });
  // A chart is an input of the chart or kustomization that pulls it in.
  const charts = inputs.filter((path) => path.endsWith("/Chart.yaml")).map((path) => `${posix.dirname(path)}/`);
  return [...folders, ...charts, ...inputs];
}

function foldersNamedBy({ definition: { object } }: AppSet, snapshot: Snapshot): string[] {
  const strings = [...toJsonText(object.spec).matchAll(/:"([\w.-]+\/[\w./-]*)/g)].map(([, start = ""]) =>
    start.replace(/\/$/, ""),
  );
  return strings.filter((path) => snapshot.entry(path)?.kind === "directory");
}
