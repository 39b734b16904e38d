// Edits that can be applied with one click. A rule cannot know how its line is written, so it gives a function, which
// offers the edit only if the traced line is the very text that the rule expects.

import { resolvePlain } from "../kubernetes/yaml/scalars.ts";
import type { Fix } from "../model/finding.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Location } from "../support/errors.ts";
import { type FieldPath, type JsonObject, stringAt, valueAt } from "../support/json.ts";

/** Given the finding's line and the text of its whole file, the edit to that line, if it is certain. */
export type FixFinder = (line: string, fileText: string) => Fix | undefined;

/** `key: value`, `- key: value` or `- value`, with an unquoted value and perhaps a comment. */
const PLAIN_ENTRY = /^(?<lead>\s*(?:- +)*(?:["']?(?<key>[\w./-]+)["']?: +)?)(?<value>[\w.+-]+)(?:\s+#.*|\s*)$/;

export async function fixAt({ file, line }: Location, snapshot: Snapshot, find: FixFinder): Promise<Fix | undefined> {
  const entry = snapshot.entry(file);
  if (entry?.kind !== "file") return undefined;
  const text = await snapshot.text(entry);
  return find(text.split(/\r?\n/)[line - 1] ?? "", text);
}

/** Quotes a number or a boolean that must be a string, as it is written: `1.10` becomes `"1.10"`. */
export function quoteValue(object: JsonObject, path: FieldPath): FixFinder {
  const [kind = "", step] = [stringAt(object, "kind"), path.at(-1)];
  return (line, fileText) => {
    const { lead = "", key, value } = PLAIN_ENTRY.exec(line)?.groups ?? {};
    // Quotes in a values file or a generator are lost on the way through a template, so the file must be a manifest.
    const isManifest = fileText.match(/(?<=^kind: +)\w+/gm)?.includes(kind) ?? false;
    const isTheField = key === (typeof step === "string" ? step : undefined);
    if (kind === "Secret" || !isManifest || !isTheField || value === undefined) return undefined;
    if (resolvePlain(value) !== valueAt(object, ...path)) return undefined;
    return { column: lead.length + 1, from: value, to: `"${value}"` };
  };
}

/** Corrects a misspelt key, where it starts its line. */
export function renameKey(from: string, to: string): FixFinder {
  return (line) => {
    const lead = /^\s*(?:- +)*/.exec(line)?.[0] ?? "";
    return line.startsWith(`${from}:`, lead.length) ? { column: lead.length + 1, from, to } : undefined;
  };
}
