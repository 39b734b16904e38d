import { memoize } from "../../support/memo.ts";
import { childrenAt, itemName, nodeAt, type OutlineNode } from "./node.ts";

/** An index of a list's items by their labels (see `labelsOf`), and the items that a template computes. */
interface Items {
  readonly labelled: Map<string, OutlineNode[]>;
  readonly computed: OutlineNode[];
}

const lists = new WeakMap<OutlineNode, Items>();

/** Follows a path from one tree in another. Returns the nodes at its end, or the deepest that exist. */
export function followPath(
  root: OutlineNode,
  steps: readonly OutlineNode[],
): { nodes: OutlineNode[]; isExact: boolean } {
  let nodes = [root];
  for (const step of steps) {
    const next = [...new Set(nodes.flatMap((node) => matchingChildren(node, step)))];
    if (!next.length) return { nodes, isExact: false };
    nodes = next;
  }
  return { nodes, isExact: true };
}

/** The children that match a node of another tree. List items move, so they are matched by content, then by index. */
export function matchingChildren(parent: OutlineNode, step: OutlineNode): readonly OutlineNode[] {
  const inPlace = childrenAt(parent, step.key);
  if (typeof step.key === "string") return inPlace;
  const { labelled, computed } = memoize(lists, parent, () => indexItems(parent));
  for (const label of labelsOf(step)) {
    const alike = labelled.get(label);
    if (!alike) continue;
    const isInPlace = inPlace.some((item) => labelsOf(item).includes(label));
    return isInPlace ? inPlace : alike.slice(0, 1);
  }
  if (inPlace.length && (itemName(step) === undefined || inPlace.some(isComputed))) return inPlace;
  return computed;
}

function indexItems({ children }: OutlineNode): Items {
  const items = children.filter(({ key }) => typeof key === "number");
  const labelled = new Map<string, OutlineNode[]>();
  for (const item of items) for (const label of labelsOf(item)) memoize(labelled, label, () => []).push(item);
  return { labelled, computed: items.filter(isComputed) };
}

/**
 * What identifies a list item, most specific first: all of its scalar fields, then its name. For a scalar, its value.
 */
function labelsOf(item: OutlineNode): string[] {
  if (item.value !== undefined) return [`=${item.value}`];
  const fields = item.children.flatMap(({ key, value }) => (value === undefined ? [] : `${key}=${value}\n`));
  const name = itemName(item);
  return [...(fields.length ? [fields.sort().join("")] : []), ...(name === undefined ? [] : [`name=${name}`])];
}

function isComputed(item: OutlineNode): boolean {
  return (nodeAt(item, "name") ?? item).value?.includes("{{") ?? item.children.some((child) => child.literals);
}
