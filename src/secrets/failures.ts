import type { App, Instance } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { asFault, RefusedError } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import { credentialsIn } from "./object-values.ts";

const DATA_FILE = /\.(?:ya?ml|json|env|properties)$|\/Kustomization$/;

/**
 * The credentials that an error may quote. What fails to render has no Secrets to learn from, so they are read from the
 * inputs of these Applications, and of the instances' roots and sets that failed.
 */
export async function credentialsOfFailures(failed: readonly App[], instances: readonly Instance[]): Promise<string[]> {
  const roots = instances.flatMap((instance) => instance.roots).filter(({ fault }) => fault instanceof RefusedError);
  const definitions = instances.flatMap(({ sets, rejects }) => [...sets, ...rejects]).filter(({ fault }) => fault);
  const byContent = new Map<string, Promise<string[]>>();
  for (const { preparation } of [...failed, ...roots]) {
    for (const [snapshot, file] of dataFilesOf(preparation))
      void memoize(byContent, file.id, () => credentialsInFile(snapshot, file));
  }
  return [
    ...(await Promise.all(byContent.values())).flat(),
    ...[...failed, ...definitions].flatMap(({ definition }) => credentialsIn(definition.object)),
    ...roots.flatMap(({ preparation }) => preparation.sources.flatMap(({ spec }) => credentialsIn(spec))),
  ];
}

/** Its values files wherever they are, and the data files that it can read in this repository. */
function dataFilesOf({ sources, inputs }: Preparation): [Snapshot, TreeEntry][] {
  const side = sources.find(({ fetched }) => fetched?.local === "side")?.fetched;
  const named = [
    ...sources.flatMap(({ valueFiles }) => valueFiles),
    ...(side ? inputs.map((path) => ({ fetched: side, path })) : []),
  ];
  return named.flatMap(({ fetched: { snapshot }, path }) => {
    const entry = snapshot.resolve(path);
    const entries = entry?.kind === "directory" ? snapshot.descendants(entry.path) : [entry ?? []].flat();
    const files = entries.filter((file) => file.kind === "file" && DATA_FILE.test(file.path));
    return files.map((file): [Snapshot, TreeEntry] => [snapshot, file]);
  });
}

async function credentialsInFile(snapshot: Snapshot, file: TreeEntry): Promise<string[]> {
  const text = await snapshot.text(file).catch(asFault);
  // No renderer can have quoted a file that cannot be read.
  return text instanceof Error || text.includes("kind: CustomResourceDefinition") ? [] : credentialsIn(text);
}
