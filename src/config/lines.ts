import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";

/** The line of the key or item at this path, or else of the nearest one above it. */
export function configLineOf(text: string, path: readonly PropertyKey[]): number {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter });
  for (let depth = path.length - 1; depth >= 0; depth--) {
    const parent = document.getIn(path.slice(0, depth), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === path[depth])?.key
      : isSeq(parent) && parent.items[Number(path[depth])];
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
  }
  return 1;
}
