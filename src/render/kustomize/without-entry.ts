// A build that lacks one entry of `images` or `patches`, which shows whether that entry does anything.

import { dumpYaml, parseDocument } from "../../kubernetes/yaml/index.ts";
import type { KustomizeEntry } from "../../model/rendering.ts";
import { listAt, objectAt } from "../../support/json.ts";
import { childOf } from "../../support/paths.ts";
import { hashOf } from "../../system/hash.ts";
import type { Source } from "../contract.ts";
import { inputFrom, textOf } from "../inputs.ts";
import { type KustomizeGraph, MOUNT } from "./graph.ts";

/** The source, less the entry if it is one of the Application's own. What it reads is recorded apart. */
export function sourceWithout(source: Source, { file, field, index }: KustomizeEntry): Source {
  const { spec, reads } = source;
  const own = file === undefined && { [field]: listAt(spec.kustomize, field).toSpliced(index, 1) };
  return {
    ...source,
    spec: own ? { ...spec, kustomize: { ...spec.kustomize, ...own } } : spec,
    reads: { ...reads, inputs: [...reads.inputs], neededSettings: [] },
  };
}

/** The graph, less the entry if it stands in one of its kustomizations. */
export async function graphWithout(graph: KustomizeGraph, entry: KustomizeEntry | undefined): Promise<KustomizeGraph> {
  if (entry?.file === undefined) return graph;
  const { file, field, index } = entry;
  const original = graph.layout().get(childOf(MOUNT, file));
  if (!original) return graph;
  const document = objectAt(parseDocument(await textOf(original)));
  const edited = inputFrom(file, dumpYaml({ ...document, [field]: listAt(document, field).toSpliced(index, 1) }));
  const layout = new Map(graph.layout()).set(childOf(MOUNT, file), edited);
  return {
    ...graph,
    layout: () => layout,
    digest: hashOf([graph.digest, file, edited.id]),
    verbatimFrom: () => undefined,
  };
}
