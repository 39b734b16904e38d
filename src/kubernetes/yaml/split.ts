import { countLines, YamlError } from "./errors.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/util/yaml/decoder.go.

export interface DocumentText {
  /** Without its separator, and with every line ending in LF. */
  readonly text: string;
  /** Of its first line, from 1. */
  readonly line: number;
}

/** A stream's documents, split by line before any parsing, as Kubernetes does. Blank ones are left out. */
export function splitDocuments(text: string): DocumentText[] {
  return [...readDocuments(text)];
}

export function* readDocuments(input: string, firstLine = 1): Generator<DocumentText> {
  const text = withUnixLines(input);
  let [start, line] = [0, firstLine];
  /** Where Kubernetes' reader last began a document. A separator right there is part of that document. */
  let begun = 0;
  for (let at = nextSeparator(text, 0); start < text.length; at = nextSeparator(text, at + 1)) {
    const end = at === text.length ? at : text.indexOf("\n", at) + 1;
    const separatorLine = line + countLines(text, start, at);
    const rest = text.slice(at + 3, end);
    if (!/^\s*(?:#|$)/.test(rest)) throw new YamlError("invalid Yaml document separator", separatorLine);
    if (at === begun && rest.startsWith("#")) continue;
    const document = text.slice(start, at);
    if (/[^ \n]/.test(document)) yield { text: document, line };
    if (at !== begun) begun = end;
    [start, line] = [end, separatorLine + 1];
  }
}

export function withoutBom(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

function withUnixLines(input: string): string {
  const text = withoutBom(input).replaceAll("\r\n", "\n");
  return text.endsWith("\n") ? text : `${text}\n`;
}

function nextSeparator(text: string, from: number): number {
  if (from === 0 && text.startsWith("---")) return 0;
  const found = text.indexOf("\n---", from);
  return found === -1 ? text.length : found + 1;
}
