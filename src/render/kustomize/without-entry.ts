// A build that lacks one entry of `images` or `patches`, which shows whether that entry does anything.

import { dumpYaml, parseDocument } from "../../kubernetes/yaml/index.ts";
import type { KustomizeEntry } from "../../model/rendering.ts";
import { listAt, objectAt } from "../../support/json.ts";
import { childOf } from "../../support/paths.ts";
import type { Source } from "../contract.ts";
import { inputFrom, type Layout, textOf } from "../inputs.ts";
import { type KustomizeGraph, MOUNT } from "./graph.ts";

/** The source, less the entry if it is one of the Application's own. */
export function sourceWithout(source: Source, { file, field, index }: KustomizeEntry): Source {
  const { spec } = source;
  if (file !== undefined) return source;
  const kustomize = { ...spec.kustomize, [field]: listAt(spec.kustomize, field).toSpliced(index, 1) };
  return { ...source, spec: { ...spec, kustomize } };
}

/** The kustomization that holds the entry, without it. Empty if the entry is one of the Application's own. */
export async function filesWithout(graph: KustomizeGraph, { file, field, index }: KustomizeEntry): Promise<Layout> {
  const original = file !== undefined && graph.layout().get(childOf(MOUNT, file));
  if (!original) return new Map();
  const document = objectAt(parseDocument(await textOf(original)));
  const edited = inputFrom(file, dumpYaml({ ...document, [field]: listAt(document, field).toSpliced(index, 1) }));
  return new Map([[childOf(MOUNT, file), edited]]);
}
