import type { Definition } from "../../model/fleet.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import type { JsonObject } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { readSourceFile } from "../outline/file.ts";
import { nodeAt, type OutlineNode } from "../outline/node.ts";
import { outlineObject } from "../outline/object.ts";
import type { InputNode } from "./tracer.ts";

export type Generated = NonNullable<Definition["generated"]>;

const indexes = new WeakMap<OutlineNode, Map<string, OutlineNode[]>>();

/**
 * The generators at or under this one, with matrix and merge expanded, last first. Each is the block under its kind.
 */
export function basicGenerators(generator: OutlineNode | undefined): OutlineNode[] {
  return (generator?.children ?? []).flatMap((kind) => {
    if (kind.key === "selector") return [];
    return nodeAt(kind, "generators")?.children.toReversed().flatMap(basicGenerators) ?? [kind];
  });
}

/** The parameter files and list elements that gave one Application its parameters. */
export async function originsOf(
  snapshot: Snapshot,
  generators: readonly OutlineNode[],
  { files, parameters }: Generated,
): Promise<InputNode[]> {
  const sources = await Promise.all(files.map((file) => readSourceFile(snapshot, file)));
  const inFiles = sources.flatMap((source) => {
    const document = source?.documents[0];
    const node = document && nodeAt(document, 0) ? elementFor(document, parameters) : document;
    return source && node ? [{ file: source.path, node }] : [];
  });
  const lists = generators.flatMap((kind) => ["elements", "elementsYaml"].flatMap((key) => nodeAt(kind, key) ?? []));
  const elements = lists.flatMap((list) => elementFor(list, parameters) ?? []);
  return [...inFiles, ...elements.map((node) => ({ node }))];
}

/** A merge may have overridden some of an element's fields, so it is the one that agrees most. */
function elementFor(list: OutlineNode, parameters: JsonObject): OutlineNode | undefined {
  const index = memoize(indexes, list, () => indexByField(list));
  const wanted = fieldsOf(outlineObject(parameters));
  const sharing = wanted.map((field) => index.get(field) ?? []).filter(({ length }) => length);
  // Only the rarest fields are looked up, so that a set of thousands costs no more for each than a small one.
  const fewest = Math.min(...sharing.map(({ length }) => length));
  const agreement = (element: OutlineNode): number => {
    const fields = fieldsOf(element);
    const agreeing = fields.filter((field) => wanted.includes(field)).length;
    return agreeing + agreeing / fields.length;
  };
  const candidates = sharing.filter(({ length }) => length === fewest).flat();
  return candidates.sort((a, b) => agreement(b) - agreement(a))[0];
}

function indexByField({ children }: OutlineNode): Map<string, OutlineNode[]> {
  const index = new Map<string, OutlineNode[]>();
  for (const element of children) for (const field of fieldsOf(element)) memoize(index, field, () => []).push(element);
  return index;
}

/** Each scalar as `a.b=value`, which is the same whether the parameters are nested or flat. */
function fieldsOf({ children }: OutlineNode): string[] {
  return children.flatMap((child) =>
    child.value === undefined ? fieldsOf(child).map((field) => `${child.key}.${field}`) : `${child.key}=${child.value}`,
  );
}
