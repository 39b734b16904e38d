// Helm prints the files in a chart's crds/ as they are. In a large chart they are most of its output, and are the same on
// every cluster. So Helm is given a one-line placeholder for each, and the file is put back when the output is read.
// Mirrors Helm v4.2.0: pkg/action/action.go.

import type { Token } from "../../gotemplate/lexer.ts";
import { type DocumentText, splitDocuments } from "../../kubernetes/yaml/index.ts";
import { memoize } from "../../support/memo.ts";
import { sharedCache } from "../../support/shared-cache.ts";
import { hashOf } from "../../system/hash.ts";
import { byContent, type Input, inputFrom, type Layout, textOf } from "../inputs.ts";
import { LARGE_DOCUMENT_BYTES } from "../run/pieces.ts";
import type { Bundle } from "./bundle.ts";
import { HELM_FILE_BYTES } from "./size-limits.ts";
import { edited, type Template, templateFinder, withRewritten } from "./template-edits.ts";

export interface CrdPlaceholders {
  /**
   * The chart's files with the placeholders, and with templates that fail where they would use `.Files`. So a render that
   * succeeds has read no placeholder. Undefined if there is none, or if that cannot be made sure of.
   */
  putIn(layout: Layout, values: readonly Input[]): Promise<Layout | undefined>;
  /** Takes the error of such a render. If a template did use `.Files`, the chart gets its real files from then on. */
  noteFailure(stderr: string): void;
  /** The documents that one of Helm's output stands for. Any but a placeholder stands for itself. */
  readonly restore: (document: DocumentText) => readonly DocumentText[];
}

const PLACEHOLDER = /^(# Source: .*\n)(# wetdiff [\da-f]{64})\n/;
const NAMES_FILES = /\bFiles\b/;
/** Put after `.Files`, it always fails: Helm takes its first half for a file's name, and no file's bytes have a field. */
const NO_SUCH_FIELD = ".wetdiffFile.wetdiffFile";

const byBundle = new WeakMap<Bundle, Promise<CrdPlaceholders>>();
const restored = sharedCache<string, DocumentText[]>();
const templatesNamingFiles = templateFinder(NAMES_FILES);
const namesFiles = byContent(async (file) => NAMES_FILES.test(await textOf(file)));

export function crdPlaceholdersOf(bundle: Bundle): Promise<CrdPlaceholders> {
  return memoize(byBundle, bundle, () => openPlaceholders(bundle));
}

async function openPlaceholders({ crds, crdAccess, digest }: Bundle): Promise<CrdPlaceholders> {
  const placeholders = new Map<string, Input>();
  const originals = new Map<string, { id: Input["id"]; text: string }>();
  for (const [path, file] of crds) {
    const text = await textIfPrintedAsIs(file);
    if (text === undefined) continue;
    // No file can hold this line, since the digest covers every file.
    const line = `# wetdiff ${hashOf([digest, path])}`;
    originals.set(line, { id: file.id, text });
    placeholders.set(path, inputFrom(file.path, line));
  }
  let isUsable = placeholders.size > 0 && crdAccess !== "any";
  return {
    async putIn(layout, values) {
      if (!isUsable) return undefined;
      const replaced = new Map([...layout, ...placeholders]);
      return crdAccess === "none" ? replaced : withFailingFiles(replaced, values);
    },
    noteFailure(stderr) {
      isUsable &&= !stderr.includes(NO_SUCH_FIELD);
    },
    restore(document) {
      const [, header, line = ""] = PLACEHOLDER.exec(document.text) ?? [];
      const original = originals.get(line);
      if (!original) return [document];
      return memoize(restored, header + original.id, () => splitDocuments(`${header}${original.text}\n`));
    },
  };
}

/** Undefined if `Files` is named anywhere but in a template's code: `tpl` could run that text, or `index` take it for a key. */
async function withFailingFiles(layout: Layout, values: readonly Input[]): Promise<Layout | undefined> {
  const templates = await templatesNamingFiles(layout);
  const paths = new Set(templates.map(({ path }) => path));
  const others = [...layout].flatMap(([path, file]) => (paths.has(path) ? [] : file));
  if ((await Promise.all([...others, ...values].map(namesFiles))).includes(true)) return undefined;
  const usesIn = ({ tokens }: Template): Token[] => tokens.filter(({ text }) => NAMES_FILES.test(text));
  const isField = ({ type }: Token): boolean => type === "field";
  if (templates.some((template) => template.tokens.length === 0 || !usesIn(template).every(isField))) return undefined;
  return withRewritten(layout, templates, (template) =>
    edited(template.text, new Map(usesIn(template).map((use) => [use, use.text + NO_SUCH_FIELD]))),
  );
}

/** Undefined for a small file, and for one that Helm would refuse for its size, or would print otherwise. */
async function textIfPrintedAsIs(file: Input): Promise<string | undefined> {
  const bytes = await file.read();
  // Helm drops a byte order mark.
  const startsPlainly = bytes.length > LARGE_DOCUMENT_BYTES && (bytes[0] as number) < 0x80;
  if (!startsPlainly || bytes.length > HELM_FILE_BYTES) return undefined;
  const text = await textOf(file);
  // Helm trims the end of its output, which matters only to spaces there, or to a block that keeps its blank lines.
  return /\S(?:\r?\n)*$/.test(text.slice(-100)) && !/[|>]\d?\+\d?(?:\s|$)/.test(text) ? text : undefined;
}
