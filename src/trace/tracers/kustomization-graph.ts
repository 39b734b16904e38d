import { posix } from "node:path";
import type { Snapshot } from "../../model/snapshot.ts";
import { memoize } from "../../support/memo.ts";
import { readSourceFile } from "../outline/file.ts";
import { childOf, type OutlineNode } from "../outline/node.ts";
import { withLists } from "./directory.ts";
import type { Input } from "./tracer.ts";

/** One thing that a build applies. */
export interface Layer extends Input {
  /** `settings`: a kustomization's own fields, or a file that a generator or transformer reads. */
  readonly role: "object" | "patch" | "settings";
  /** A patch's `target`. */
  readonly selector?: OutlineNode;
  /** The entries that bring it into the build, the nearest first. */
  readonly entries: readonly Input[];
}

const NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const graphs = new WeakMap<Snapshot, Map<string, Promise<Layer[]>>>();

/** All that a folder's build applies, from what has the last word down to the bases. */
export function layersOf(snapshot: Snapshot, directory: string): Promise<Layer[]> {
  const known = memoize(graphs, snapshot, () => new Map<string, Promise<Layer[]>>());
  return memoize(known, directory, () => walk(snapshot, directory, [], new Set()));
}

/** The patches of a kustomization, or of an Application's `kustomize` block, which has no file. */
export async function patchesOf(
  snapshot: Snapshot,
  directory: string,
  { node, file, entries }: Pick<Layer, "node" | "file" | "entries">,
): Promise<Layer[]> {
  const patches = listed(node, "patchesStrategicMerge", "patches", "patchesJson6902").map(async (entry) => {
    const patch = {
      role: "patch",
      selector: childOf(entry, "target"),
      entries: [{ file, node: entry }, ...entries],
    } as const;
    const inline = childOf(entry, "patch") ?? entry;
    if (inline.value?.includes("\n")) return [{ ...patch, file, node: inline }];
    const documents = await documentsAt(snapshot, directory, childOf(entry, "path") ?? entry);
    return documents.map((document) => ({ ...patch, ...document }));
  });
  return (await Promise.all(patches)).flat().reverse();
}

async function walk(
  snapshot: Snapshot,
  directory: string,
  entries: readonly Input[],
  seen: Set<string>,
): Promise<Layer[]> {
  const path = NAMES.map((name) => snapshot.resolve(posix.join(directory, name))?.path).find(Boolean);
  if (path === undefined || seen.has(path)) return [];
  seen.add(path);
  const [node] = (await readSourceFile(snapshot, path))?.documents ?? [];
  if (!node) return [];
  const own = { node, file: path, entries };
  const layers: Layer[] = [{ ...own, role: "settings" }, ...(await patchesOf(snapshot, directory, own))];

  const include = async (entry: OutlineNode, role: Layer["role"]): Promise<void> => {
    const via = [{ file: path, node: entry }, ...entries];
    const documents = await documentsAt(snapshot, directory, entry);
    const nodes = documents.flatMap((document) =>
      withLists(document.node).map((each) => ({ ...document, node: each })),
    );
    for (const document of nodes) layers.push({ ...document, role, entries: via });
    if (!documents.length && entry.value)
      layers.push(...(await walk(snapshot, posix.join(directory, entry.value), via, seen)));
  };
  const valuesFiles = listed(node, "helmCharts").flatMap((chart) => childOf(chart, "valuesFile") ?? []);
  for (const entry of [...listed(node, "transformers", "generators"), ...valuesFiles]) await include(entry, "settings");
  for (const entry of listed(node, "bases", "resources", "components").reverse()) await include(entry, "object");
  return layers;
}

function listed(kustomization: OutlineNode, ...fields: string[]): OutlineNode[] {
  return fields.flatMap((field) => childOf(kustomization, field)?.children ?? []);
}

async function documentsAt(snapshot: Snapshot, directory: string, { value }: OutlineNode): Promise<Input[]> {
  const source = value ? await readSourceFile(snapshot, posix.join(directory, value)) : undefined;
  return source?.documents.map((node) => ({ file: source.path, node })) ?? [];
}
