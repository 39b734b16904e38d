import { posix } from "node:path";
import { PATCH_FIELDS, RESOURCE_FIELDS } from "../../kubernetes/kustomization.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { KUSTOMIZATION_NAMES } from "../../support/kustomization-names.ts";
import { memoize } from "../../support/memo.ts";
import { readSourceFile } from "../outline/file.ts";
import { nodeAt, type OutlineNode } from "../outline/node.ts";
import { withLists } from "./directory.ts";
import type { InputNode } from "./tracer.ts";

/** An object, a patch or a set of settings that a kustomize build uses. */
export interface KustomizeLayer extends InputNode {
  /** `settings`: a kustomization's own fields, or a file that a generator or transformer reads. */
  readonly role: "object" | "patch" | "settings";
  /** A patch's `target`. */
  readonly selector?: OutlineNode;
  /** The entries that bring it into the build, the nearest first. */
  readonly entries: readonly InputNode[];
}

const graphs = new WeakMap<Snapshot, Map<string, Promise<KustomizeLayer[]>>>();

/** Everything that a folder's build uses, from what is applied last down to the bases. */
export function layersOf(snapshot: Snapshot, directory: string): Promise<KustomizeLayer[]> {
  const known = memoize(graphs, snapshot, () => new Map<string, Promise<KustomizeLayer[]>>());
  return memoize(known, directory, () => readLayers(snapshot, directory, [], new Set()));
}

/** The patches of a kustomization, or of an Application's `kustomize` block, which has no file. */
export async function patchesOf(
  snapshot: Snapshot,
  directory: string,
  { node, file, entries }: Pick<KustomizeLayer, "node" | "file" | "entries">,
): Promise<KustomizeLayer[]> {
  const patches = listed(node, ...PATCH_FIELDS).map(async (entry) => {
    const patch = {
      role: "patch",
      selector: nodeAt(entry, "target"),
      entries: [{ file, node: entry }, ...entries],
    } as const;
    const inline = nodeAt(entry, "patch") ?? entry;
    if (inline.value?.includes("\n")) return [{ ...patch, file, node: inline }];
    const documents = await documentsAt(snapshot, directory, nodeAt(entry, "path") ?? entry);
    return documents.map((document) => ({ ...patch, ...document }));
  });
  return (await Promise.all(patches)).flat().reverse();
}

async function readLayers(
  snapshot: Snapshot,
  directory: string,
  entries: readonly InputNode[],
  seen: Set<string>,
): Promise<KustomizeLayer[]> {
  const path = KUSTOMIZATION_NAMES.map((name) => snapshot.resolve(posix.join(directory, name))?.path).find(Boolean);
  if (path === undefined || seen.has(path)) return [];
  seen.add(path);
  const [node] = (await readSourceFile(snapshot, path))?.documents ?? [];
  if (!node) return [];
  const own = { node, file: path, entries };
  const layers: KustomizeLayer[] = [{ ...own, role: "settings" }, ...(await patchesOf(snapshot, directory, own))];

  const include = async (entry: OutlineNode, role: KustomizeLayer["role"]): Promise<void> => {
    const via = [{ file: path, node: entry }, ...entries];
    const documents = await documentsAt(snapshot, directory, entry);
    const nodes = documents.flatMap((document) =>
      withLists(document.node).map((each) => ({ ...document, node: each })),
    );
    for (const document of nodes) layers.push({ role, entries: via, ...document });
    if (!documents.length && entry.value)
      layers.push(...(await readLayers(snapshot, posix.join(directory, entry.value), via, seen)));
  };
  const valuesFiles = listed(node, "helmCharts").flatMap((chart) => nodeAt(chart, "valuesFile") ?? []);
  for (const entry of [...listed(node, "transformers", "generators"), ...valuesFiles]) await include(entry, "settings");
  for (const entry of listed(node, ...RESOURCE_FIELDS).reverse()) await include(entry, "object");
  return layers;
}

function listed(kustomization: OutlineNode, ...fields: string[]): OutlineNode[] {
  return fields.flatMap((field) => nodeAt(kustomization, field)?.children ?? []);
}

async function documentsAt(snapshot: Snapshot, directory: string, { value }: OutlineNode): Promise<InputNode[]> {
  const source = value ? await readSourceFile(snapshot, posix.join(directory, value)) : undefined;
  return source?.documents.map((node) => ({ file: source.path, node })) ?? [];
}
