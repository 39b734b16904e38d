import { MAX_DOCUMENT_DEPTH } from "../../support/limits.ts";
import type { OutlineNode } from "./node.ts";

interface Draft extends OutlineNode {
  readonly children: OutlineNode[];
  endLine: number;
}

interface Open {
  readonly node: Draft;
  readonly column: number;
  items: number;
}

const ENTRY = /^(?:local )?(?:"([^"]*)"|'([^']*)'|([\w./$-]+))(?:\+?:{1,3}| =)(?:\s+|$)/;
const NO_OUTPUT =
  /^(?:$|#|\/\/|[\]})]+[,;]?$|\{\{-?\s*(?:\/\*|\$\w+ :?=|(?:if|else|end|with|range|define)\b)[^}]*(?:\}\})?$)/;
const QUOTED = /"([^"]*)"|'([^']*)'/g;

/** The shape of a text that is not YAML but is indented like it: a Helm template, Jsonnet, a file with a typing error. */
export function outlineByIndentation(text: string, firstLine = 1): OutlineNode[] {
  const documents: OutlineNode[] = [];
  let stack: Open[] = [];

  function open(column: number, line: number, entry: { key: string | undefined; code: string }): void {
    // A list's dashes may stand in the column of its key.
    const depth = entry.key === undefined ? column + 0.5 : column;
    while ((stack.at(-1)?.column ?? -1) >= depth || stack.length > MAX_DOCUMENT_DEPTH) stack.pop();
    const parent = stack.at(-1) ?? startDocument(line);
    const key = entry.key ?? parent.items++;
    const node: Draft = { key, parent: parent.node, children: [], line, endLine: line, ...valueOf(entry.code) };
    parent.node.children.push(node);
    for (const enclosing of stack) enclosing.node.endLine = line;
    stack.push({ node, column: depth, items: 0 });
  }

  function startDocument(line: number): Open {
    const node: Draft = { key: "", parent: undefined, children: [], value: undefined, line, endLine: line };
    const document = { node, column: -1, items: 0 };
    documents.push(node);
    stack = [document];
    return document;
  }

  for (const [index, whole] of text.split("\n").entries()) {
    const line = firstLine + index;
    let rest = whole.trim();
    if (whole.startsWith("---")) stack = [];
    if (whole.startsWith("---") || NO_OUTPUT.test(rest)) continue;
    // `{{- toYaml . | nindent 8 }}` writes at that column, wherever it stands.
    const written = rest.startsWith("{{") ? /indent (\d+)/.exec(rest)?.[1] : undefined;
    let column = written ? Number(written) : whole.search(/\S/);
    for (let dash; (dash = /^-(?: +|$)/.exec(rest)?.[0]); column += dash.length) {
      rest = rest.slice(dash.length);
      const isScalar = !ENTRY.test(rest) && !rest.startsWith("- ");
      open(column, line, { key: undefined, code: isScalar ? rest : "" });
      if (isScalar) rest = "";
    }
    const [prefix = "", ...keys] = ENTRY.exec(rest) ?? [];
    if (rest) open(column, line, { key: keys.find(Boolean) ?? "", code: rest.slice(prefix.length) });
  }
  return documents;
}

function valueOf(written: string): Pick<OutlineNode, "value" | "literals"> {
  const code = written.replace(/[,;]$| #.*/, "");
  if (/^(?:[[{(]?|[|>][-+]?)$/.test(code)) return { value: undefined };
  const value = /^(["'])((?:(?!\1).)*)\1$/.exec(code)?.[2];
  if (!code.includes("{{") && (value !== undefined || !/["'([{]/.test(code))) return { value: value ?? code };
  const quoted = [...code.matchAll(QUOTED)].map(([, double, single]) => double ?? single ?? "");
  const fragments = [...quoted, code].flatMap((fragment) => fragment.split(/\{\{[^{}]*\}\}|%[sd]/));
  return { value: code, literals: fragments.filter((fragment) => /\w/.test(fragment)) };
}
