import { type Event, EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE, type ScalarEvent } from "js-yaml";
import { once } from "../../support/memo.ts";
import { outlineByIndentation } from "./indentation.ts";
import type { OutlineNode } from "./node.ts";

/** A node while it is being read. */
type Draft = { -readonly [TracedField in keyof OutlineNode]: OutlineNode[TracedField] };

/** A YAML or JSON text's documents. One that does not parse is read by its indentation, as a template is. */
export function outlineYaml(text: string, firstLine = 1): OutlineNode[] {
  let events: Event[];
  try {
    events = parseEvents(text, {});
  } catch {
    return outlineByIndentation(text, firstLine);
  }
  return readDocuments(text, events, lineFinder(text, firstLine));
}

/** The nodes of the YAML in a string, such as `helm.values`. Without a first line, all stand at their parent's. */
export function embeddedIn(parent: OutlineNode, firstLine?: number): OutlineNode[] {
  const { value = "" } = parent;
  if (!value.includes("\n")) return [];
  const adopted = new Map<OutlineNode, OutlineNode>();
  const adopt = (node: OutlineNode, newParent: OutlineNode): OutlineNode => {
    const { key, literals, line, endLine } = firstLine ? node : { ...node, line: parent.line, endLine: parent.endLine };
    const copy: Draft = { key, value: node.value, literals, line, endLine, parent: newParent, children: [] };
    adopted.set(node, copy);
    copy.children = node.children.map((child) => adopted.get(child) ?? adopt(child, copy));
    return copy;
  };
  const outline = value.includes("{{") ? outlineByIndentation : outlineYaml;
  return outline(value, firstLine).flatMap(({ children }) => children.map((child) => adopt(child, parent)));
}

function readDocuments(text: string, events: readonly Event[], lineAt: (offset: number) => number): OutlineNode[] {
  const anchors = new Map<string, OutlineNode>();
  let next = 0;
  let lastLine = lineAt(0);

  function read(key: string | number, parent: OutlineNode | undefined, keyLine?: number): OutlineNode {
    const event = events[next++] as Exclude<Event, { type: typeof EVENT_ID.POP | typeof EVENT_ID.DOCUMENT }>;
    const start = "start" in event ? event.start : "valueStart" in event ? event.valueStart : event.anchorStart;
    if (start >= 0) lastLine = lineAt(start);
    const line = keyLine ?? lastLine;
    const node: Draft = { key, parent, children: [], value: undefined, line, endLine: lastLine };
    const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      const original = anchors.get(anchor ?? "");
      return Object.assign(node, { value: original?.value, children: original?.children ?? [] });
    }
    if (event.type === EVENT_ID.SCALAR) readScalar(node, event);
    else node.children = readChildren(node, event.type === EVENT_ID.MAPPING);
    node.endLine = lastLine;
    if (anchor) anchors.set(anchor, node);
    return node;
  }

  function readScalar(node: Draft, event: ScalarEvent): void {
    node.value = getScalarValue(text, event);
    const firstLine = event.style === SCALAR_STYLE.LITERAL_BLOCK ? lastLine : undefined;
    if (event.valueEnd > event.valueStart) lastLine = lineAt(event.valueEnd - 1);
    if (node.value.includes("\n"))
      Object.defineProperty(node, "children", { get: once(() => embeddedIn(node, firstLine)) });
  }

  function readChildren(parent: OutlineNode, isMap: boolean): OutlineNode[] {
    const children: OutlineNode[] = [];
    while (events[next]?.type !== EVENT_ID.POP) {
      const key = isMap ? read("", undefined) : undefined;
      children.push(read(key ? (key.value ?? "") : children.length, parent, key?.line));
    }
    next++;
    const merge = children.find(({ key }) => key === "<<");
    if (!merge) return children;
    const merged = merge.children.flatMap((entry) => (typeof entry.key === "number" ? entry.children : [entry]));
    const own = children.filter((child) => child !== merge);
    return [...new Map([...merged.reverse(), ...own].map((child) => [child.key, child])).values()];
  }

  const documents: OutlineNode[] = [];
  // Each document is one node, between an event that opens it and one that closes it.
  for (; next++ < events.length; next++) documents.push(read("", undefined));
  return documents;
}

function lineFinder(text: string, firstLine: number): (offset: number) => number {
  // Events come in the text's order, so the count only moves on.
  let line = firstLine;
  let lineEnd = text.indexOf("\n");
  return (offset) => {
    for (; lineEnd >= 0 && lineEnd < offset; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    return line;
  };
}
