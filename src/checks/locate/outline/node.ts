import type { FieldPath } from "../../../model/json.ts";
import { remember } from "../../../model/memo.ts";

/** A map entry or list item, of a file or of a rendered object. One shape for both lets either be sought in the other. */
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
  /** Both are 0 in a rendered object. */
  readonly line: number;
  readonly endLine: number;
}

const flattened = new WeakMap<OutlineNode, OutlineNode[]>();

export function childOf(node: OutlineNode | undefined, ...path: FieldPath): OutlineNode | undefined {
  return path.reduce((current, key) => current?.children.findLast((child) => child.key === key), node);
}

/** The node at a path, or as far along it as there is one. */
export function nearestTo(root: OutlineNode, path: FieldPath): OutlineNode {
  const [key, ...rest] = path;
  const child = key === undefined ? undefined : childOf(root, key);
  return child ? nearestTo(child, rest) : root;
}

/** The nodes from below the document down to this one. */
export function lineageOf(node: OutlineNode): OutlineNode[] {
  return node.parent ? [...lineageOf(node.parent), node] : [];
}

export function pathOf(node: OutlineNode): FieldPath {
  return lineageOf(node).map(({ key }) => key);
}

export function documentOf(node: OutlineNode): OutlineNode {
  return node.parent ? documentOf(node.parent) : node;
}

/** What tells a list item from its siblings, whatever its index. */
export function itemName(node: OutlineNode): string | undefined {
  return typeof node.key === "number" ? childOf(node, "name")?.value : undefined;
}

export function objectName(document: OutlineNode): string {
  return childOf(document, "metadata", "name")?.value ?? "";
}

/** The node and all below it, in the file's order. What several aliases share is listed once. */
export function nodesUnder(root: OutlineNode): readonly OutlineNode[] {
  return remember(flattened, root, () => {
    const seen = new Set<OutlineNode>();
    const visit = (node: OutlineNode): void => {
      if (seen.has(node)) return;
      seen.add(node);
      node.children.forEach(visit);
    };
    visit(root);
    return [...seen];
  });
}

/** The nodes of another tree that stand where these steps lead, or as far along them as any does. */
export function follow(root: OutlineNode, steps: readonly OutlineNode[]): { nodes: OutlineNode[]; isExact: boolean } {
  let nodes = [root];
  for (const step of steps) {
    const next = [...new Set(nodes.flatMap((node) => counterpartsIn(node, step)))];
    if (!next.length) return { nodes, isExact: false };
    nodes = next;
  }
  return { nodes, isExact: true };
}

/** A template may have a key in both branches of an `if`, so there can be several. */
export function counterpartsIn({ children }: OutlineNode, step: OutlineNode): OutlineNode[] {
  if (typeof step.key === "string") return children.filter(({ key }) => key === step.key);
  const items = children.filter(({ key }) => typeof key === "number");
  const name = itemName(step);
  const label = name ?? step.value;
  const alike = label === undefined ? [] : items.filter((item) => (itemName(item) ?? item.value) === label);
  if (alike.length) return alike.length > 1 ? preferIndex(alike, step) : alike;
  const isComputed = (item: OutlineNode): boolean =>
    (childOf(item, "name") ?? item).value?.includes("{{") ?? item.children.some((child) => child.literals);
  if (name !== undefined) return preferIndex(items.filter(isComputed), step);
  return preferIndex(
    items.filter((item) => item.key === step.key || isComputed(item)),
    step,
  );
}

function preferIndex(items: OutlineNode[], step: OutlineNode): OutlineNode[] {
  const inPlace = items.find(({ key }) => key === step.key);
  return inPlace ? [inPlace] : items;
}
