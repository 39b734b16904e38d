import type { Instance } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import { toJsonText } from "../support/json.ts";
import { KUSTOMIZATION_NAMES } from "../support/kustomization-names.ts";
import { parentOf } from "../support/paths.ts";

/** What makes a folder a chart or a kustomization. */
export const PACKAGE_FILE = new RegExp(
  `(?:^|/)(?:${["Chart.yaml", ...KUSTOMIZATION_NAMES].join("|").replaceAll(".", "\\.")})$`,
);

/** The files and whole folders of this repository that an instance reads. */
export function inputsOf({
  roots,
  applications,
  sets,
}: Pick<Instance, "roots" | "applications" | "sets">): Set<string> {
  const inputs = new Set<string>();
  for (const reader of [...sets, ...[...roots, ...applications].map(({ preparation }) => preparation)])
    for (const path of reader.inputs) inputs.add(path);
  return inputs;
}

/** The inputs through which these files are read: themselves, and each folder above them. */
export function withFolders(files: readonly string[]): Set<string> {
  const paths = new Set<string>();
  for (let path of files) for (; !paths.has(path); path = parentOf(path)) paths.add(path);
  return paths;
}

export function isAmong(path: string, inputs: ReadonlySet<string>): boolean {
  return [...withFolders([path])].some((each) => inputs.has(each));
}

/** What a render, or a whole instance, depends on in the side under review. */
export interface ReadPaths {
  /** The files and folders that it reads. */
  readonly inputs: readonly string[];
  /** See `Preparation.watched`. */
  watched(): readonly string[];
}

/** Gives a function that tells whether a change leaves alone all that something depends on. */
export function untouchedTest(
  changed: readonly string[],
  addedOrDeleted: readonly string[],
): (paths: ReadPaths) => boolean {
  const [changedPaths, newPaths] = [withFolders(changed), withFolders(addedOrDeleted)];
  return (paths) =>
    !paths.inputs.some((path) => changedPaths.has(path)) &&
    (newPaths.size === 0 || !paths.watched().some((path) => newPaths.has(path)));
}

/** False if a source reads the commit id or runs a plugin. */
export function dependsOnFilesAlone({ sources }: Preparation): boolean {
  return !sources.some(({ tool, spec }) => tool === "plugin" || toJsonText(spec).includes("ARGOCD_APP_REVISION"));
}
