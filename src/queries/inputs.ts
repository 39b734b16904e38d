import type { Instance } from "../model/fleet.ts";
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
