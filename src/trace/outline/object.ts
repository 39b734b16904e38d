import type { Json, JsonObject } from "../../support/json.ts";
import { memoize, once } from "../../support/memo.ts";
import { matchingChildren } from "./follow.ts";
import type { OutlineNode } from "./node.ts";
import { embeddedIn } from "./yaml.ts";

const outlines = new WeakMap<JsonObject, OutlineNode>();

/** A rendered object's outline. Only the parts that are looked at are built. */
export function outlineObject(object: JsonObject): OutlineNode {
  return memoize(outlines, object, () => toNode(object, "", undefined));
}

/** The nodes at or under this one that differ from the other tree: changed scalars, and the roots of new subtrees. */
export function* differences(node: OutlineNode, counterpart: OutlineNode | undefined): Generator<OutlineNode> {
  if (counterpart && node.value !== undefined && node.value === counterpart.value) return;
  if (!counterpart || (!node.children.length && node.value !== counterpart.value)) {
    yield node;
    return;
  }
  for (const child of node.children) yield* differences(child, matchingChildren(counterpart, child)[0]);
}

function toNode(value: Json, key: string | number, parent: OutlineNode | undefined): OutlineNode {
  const isScalar = typeof value !== "object" || value === null;
  const children = once((): OutlineNode[] => {
    if (isScalar) return embeddedIn(node, 1);
    const entries: [string | number, Json | undefined][] = Array.isArray(value)
      ? [...value.entries()]
      : Object.entries(value);
    return entries.flatMap(([childKey, child]) => (child === undefined ? [] : [toNode(child, childKey, node)]));
  });
  const node: OutlineNode = {
    key,
    parent,
    value: isScalar ? String(value) : undefined,
    line: 0,
    endLine: 0,
    get children() {
      return children();
    },
  };
  return node;
}
