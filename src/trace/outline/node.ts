import type { FieldPath } from "../../support/json.ts";
import { groupBy, memoize } from "../../support/memo.ts";

/** A map entry or list item. Source files and rendered objects share this type, so that they can be matched. */
export interface OutlineNode {
  /** Its key or index; "" for a document, or for a line of code that has no key. */
  readonly key: string | number;
  readonly parent: OutlineNode | undefined;
  /** A string that holds YAML has that YAML's nodes as its children. */
  readonly children: readonly OutlineNode[];
  /** A scalar's text. */
  readonly value: string | undefined;
  /** Set where the value is computed: the constant pieces of that code. */
  readonly literals?: readonly string[];
  /** In a rendered object they are 0, or count within the string that holds the node. */
  readonly line: number;
  readonly endLine: number;
}

const keyed = new WeakMap<OutlineNode, Map<string | number, OutlineNode[]>>();
const flattened = new WeakMap<OutlineNode, OutlineNode[]>();

export function nodeAt(node: OutlineNode | undefined, ...path: FieldPath): OutlineNode | undefined {
  return path.reduce((current, key) => current && childrenAt(current, key).at(-1), node);
}

/** A template may have a key in both branches of an `if`, so there can be several. */
export function childrenAt(node: OutlineNode, key: string | number): readonly OutlineNode[] {
  return memoize(keyed, node, () => groupBy(node.children, (child) => child.key)).get(key) ?? [];
}

/** The node at a path, or as far along it as there is one. */
export function nearestTo(root: OutlineNode, path: FieldPath): OutlineNode {
  const [key, ...rest] = path;
  const child = key === undefined ? undefined : nodeAt(root, key);
  return child ? nearestTo(child, rest) : root;
}

/** The nodes from below the document down to this one. */
export function nodesDownTo(node: OutlineNode): OutlineNode[] {
  return node.parent ? [...nodesDownTo(node.parent), node] : [];
}

export function fieldPathOf(node: OutlineNode): FieldPath {
  return nodesDownTo(node).map(({ key }) => key);
}

export function documentOf(node: OutlineNode): OutlineNode {
  return node.parent ? documentOf(node.parent) : node;
}

/** What tells a list item from its siblings, whatever its index. */
export function itemName(node: OutlineNode): string | undefined {
  return typeof node.key === "number" ? nodeAt(node, "name")?.value : undefined;
}

export function documentName(document: OutlineNode): string {
  return nodeAt(document, "metadata", "name")?.value ?? "";
}

/** The node and all below it, in the file's order. What several aliases share is listed once. */
export function nodesUnder(root: OutlineNode): readonly OutlineNode[] {
  return memoize(flattened, root, () => {
    const seen = new Set<OutlineNode>();
    const add = (node: OutlineNode): void => {
      if (seen.has(node)) return;
      seen.add(node);
      node.children.forEach(add);
    };
    add(root);
    return [...seen];
  });
}
