import { yamlLines } from "../kubernetes/yaml/index.ts";
import type { Hunk, ResourceChange } from "../model/application-change.ts";
import { fromJsonText, type Json, type JsonObject, objectAt, toJsonText } from "../support/json.ts";
import { oncePerPair } from "../support/memo.ts";
import { childPlace, type FieldEdit, type FieldValue } from "./fields.ts";
import { alignLines, hunksIn, lineHunks, signedLines } from "./lines.ts";

const UNIFIED_CONTEXT = 3;
const HUNK_CONTEXT = 2;
/** A longer object, such as a large CRD, is never read whole, and would make up much of the plan. */
const MAX_FULL_DIFF_LINES = 1000;
/** JSON on one line is spread over several from this length on. */
const LONG_JSON = 80;

/** The path to a pod's spec, which is left out of headings to keep them short. */
const POD_SPEC = /^spec\.(?:jobTemplate\.spec\.)?template\.spec\.(?=containers|initContainers|volumes)/;

const STANDARD_LABEL =
  /^(?:app\.kubernetes\.io\/(?:component|instance|managed-by|name|part-of|version)|helm\.sh\/chart)$/;

const ABSENT: JsonObject = {};

type UnifiedDiffs = Pick<ResourceChange, "diff" | "fullDiff">;

/** One edit as a reviewer reads it. An embedded file or a list shows only the lines around its changes. */
export function hunksOf(edit: FieldEdit): Hunk[] {
  const { before, after, key } = edit;
  const shortened = (place: string): string => place.replace(POD_SPEC, "");
  const texts = before && after && comparableLines(before.value, after.value);
  if (texts) {
    const own = shortened(key === undefined ? edit.place : childPlace(edit.place, key));
    return lineHunks(...texts, HUNK_CONTEXT).map(({ within, lines }) => ({
      place: `${own}${within && ` › ${within}`}${edit.reordered ? " (order)" : whitespaceNote(lines)}`,
      lines,
    }));
  }
  const side = (sign: string, field: FieldValue | undefined): string[] =>
    field ? yamlLines(key === undefined ? [field.value] : { [key]: field.value }).map((line) => sign + line) : [];
  return [{ place: shortened(edit.place), lines: [...side("-", before), ...side("+", after)] }];
}

/** A new object, less what its heading already says and the labels that Helm charts put on everything. */
export function bodyHunks(object: JsonObject): Hunk[] {
  const { apiVersion: _apiVersion, kind: _kind, ...body } = object;
  const { labels, ...metadata } = objectAt(body, "metadata");
  const telling = Object.entries(objectAt(labels)).filter(([key]) => !STANDARD_LABEL.test(key));
  if (labels) body.metadata = { ...metadata, ...(telling.length > 0 && { labels: Object.fromEntries(telling) }) };
  return [{ place: "", lines: yamlLines(body).map((line) => `+${line}`) }];
}

export function unifiedDiffs(before: JsonObject | undefined, after: JsonObject | undefined): UnifiedDiffs {
  return printedPair(before ?? ABSENT, after ?? ABSENT);
}

const printedPair = oncePerPair((before: JsonObject, after: JsonObject): UnifiedDiffs => {
  const linesOf = (object: JsonObject): string[] => (object === ABSENT ? [] : yamlLines(object));
  const all = alignLines(linesOf(before), linesOf(after));
  const hunks = hunksIn(all, UNIFIED_CONTEXT);
  const diff = hunks
    .map(({ range, within, lines }) => `@@ ${range} @@${within && ` ${within}`}\n${lines.join("\n")}\n`)
    .join("");
  const leavesOutLines = hunks.length > 0 && hunks[0]?.lines.length !== all.texts.length;
  return leavesOutLines && all.texts.length <= MAX_FULL_DIFF_LINES
    ? { diff, fullDiff: `${signedLines(all).join("\n")}\n` }
    : { diff };
});

function comparableLines(before: Json, after: Json): [string[], string[]] | undefined {
  if (Array.isArray(before) && Array.isArray(after)) return [yamlLines(before), yamlLines(after)];
  if (typeof before !== "string" || typeof after !== "string") return undefined;
  const spread = [spreadJson(before), spreadJson(after)] as const;
  const [was, is] = spread[0] === spread[1] ? [before, after] : spread;
  if (!was.includes("\n") && !is.includes("\n")) return undefined;
  const end = was.endsWith("\n") && is.endsWith("\n") ? -1 : undefined;
  return [was.slice(0, end).split("\n"), is.slice(0, end).split("\n")];
}

function spreadJson(text: string): string {
  if (text.length < LONG_JSON || !/^[{[][^\n]*\n?$/.test(text)) return text;
  const value = fromJsonText(text);
  return value === undefined ? text : toJsonText(value, 2);
}

function whitespaceNote(lines: readonly string[]): string {
  const without = (sign: string): string =>
    lines.map((line) => (line.startsWith(sign) ? "" : line.slice(1).replace(/\s+/g, ""))).join("");
  return without("+") === without("-") ? " (whitespace only)" : "";
}
