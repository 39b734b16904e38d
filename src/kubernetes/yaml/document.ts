import { hash } from "node:crypto";
import {
  COLLECTION_STYLE_FLOW,
  type Event,
  EVENT_MAPPING,
  EVENT_SCALAR,
  EVENT_SEQUENCE,
  parseEvents,
  YAMLException,
} from "js-yaml";
import type { Json } from "../../support/json.ts";
import { MAX_DOCUMENT_DEPTH, MAX_DOCUMENT_SIZE } from "../../support/limits.ts";
import { memoize } from "../../support/memo.ts";
import { sharedCache } from "../../support/shared-cache.ts";
import { construct } from "./construct.ts";
import { parseByBlocks } from "./crd-blocks.ts";
import { errorAt, TOO_DEEP, TOO_LARGE, YamlError } from "./errors.ts";
import { withoutBom } from "./split.ts";
import { toYaml12 } from "./to-yaml12.ts";
import { assertPlainTag, LINE_SEPARATOR, parseWithLineSeparators } from "./unsupported.ts";

// Mirrors sigs.k8s.io/yaml v1.6.0: yaml.go.

const parsed = sharedCache<string, Json>();
const firstOfLength = sharedCache<number, string>();

/** V8 hashes a longer string by its length alone, so many of one length would make the map quadratic. */
const LONGEST_KEY = 16_000;
const UNUSUAL_CHARACTER = /[^\n -~\xA0-\uFFFD]/;
const CONTROL_CHARACTER = /[^\t\n -~\x85\xA0-\uFFFD]/;
/** What js-yaml accepts too, but reads otherwise: a colon beside a bracket or a comma. */
const AMBIGUOUS_COLON = /:[,\]}]/;
/** go-yaml reads one token past the root value, and refuses these. */
const NO_NEXT_VALUE = /^(?:[:@`]|"[^"]*$|'[^']*$)/;
const PROLOGUE = /^(?:(?:[ \t]*(?:#.*)?|%.*)\n)*/;
const DOCUMENT_MARKER = /\n(?:---|\.\.\.)(?=\s|$)/g;

/** Like `parseYaml`, but equal text gives the very same value, and is parsed once. */
export function parseDocument(text: string): Json {
  // Only long texts of equal length collide in the map, so the first of each length needs no digest.
  const isOwnKey = text.length <= LONGEST_KEY || memoize(firstOfLength, text.length, () => text) === text;
  return memoize(parsed, isOwnKey ? text : `\0${hash("sha256", text)}`, () => parseYaml(text));
}

/** The first document, as `sigs.k8s.io/yaml` reads it. Null when there is none. */
export function parseYaml(input: string): Json {
  if (input.length > MAX_DOCUMENT_SIZE) throw new YamlError(TOO_LARGE, 1);
  return input.search(LINE_SEPARATOR) === -1 ? parseFirst(input) : parseWithLineSeparators(input, parseFirst);
}

function parseFirst(input: string): Json {
  let text = withoutBom(input);
  const isUnusual = UNUSUAL_CHARACTER.test(text);
  if (isUnusual) text = withPlainCharacters(text);
  text = firstDocument(text);
  if (isUnusual && text.includes("\t")) return parseRewritten(toYaml12(text));
  return parseByBlocks(text, { whole: parseWithoutTabs, block: parseDocument }) ?? parseWithoutTabs(text);
}

function parseWithoutTabs(text: string): Json {
  const events = AMBIGUOUS_COLON.test(text) ? undefined : eventsOf(text);
  return Array.isArray(events) ? construct(text, events) : parseRewritten(toYaml12(text));
}

function parseRewritten(text: string): Json {
  const events = eventsOf(text);
  if (Array.isArray(events)) return construct(text, events);
  const position = events.mark?.position ?? 0;
  // go-yaml stops when the root value ends, so it never sees lines that are indented less than the first.
  if (events.reason.startsWith("end of the stream")) {
    const root = text.slice(0, position);
    const rootEvents = eventsOf(root);
    if (Array.isArray(rootEvents) && endsRoot(rootEvents[1], text, position)) return construct(root, rootEvents);
  }
  if (/\btag\b/i.test(events.reason)) assertPlainTag(text, position - 1);
  throw errorAt(text, position, reasonOf(events));
}

function endsRoot(root: Event | undefined, text: string, position: number): boolean {
  const columnOf = (at: number): number => at - text.slice(0, at).lastIndexOf("\n");
  if (NO_NEXT_VALUE.test(text.slice(position))) return false;
  if (root?.type !== EVENT_MAPPING && root?.type !== EVENT_SEQUENCE) return root?.type === EVENT_SCALAR;
  return root.style === COLLECTION_STYLE_FLOW || columnOf(position) < columnOf(root.start);
}

function eventsOf(text: string): Event[] | YAMLException {
  try {
    return parseEvents(text, { maxDepth: MAX_DOCUMENT_DEPTH });
  } catch (error) {
    if (error instanceof YAMLException) return error;
    throw error;
  }
}

function withPlainCharacters(input: string): string {
  const text = input.replace(/\r\n?|\x85/g, "\n");
  const control = text.search(CONTROL_CHARACTER);
  if (control !== -1) throw errorAt(text, control, "control characters are not allowed");
  return text;
}

function firstDocument(text: string): string {
  DOCUMENT_MARKER.lastIndex = 0;
  if (!DOCUMENT_MARKER.test(text)) return text;
  DOCUMENT_MARKER.lastIndex = PROLOGUE.exec(text)?.[0].length ?? 0;
  const end = DOCUMENT_MARKER.exec(text)?.index;
  return end === undefined ? text : text.slice(0, end + 1);
}

/** js-yaml's reasons quote the text only where they concern a tag. */
function reasonOf({ reason }: YAMLException): string {
  if (reason.startsWith("nesting exceeded")) return TOO_DEEP;
  return /\btag\b/i.test(reason) ? "a tag is malformed; a value that starts with ! needs quotes" : reason;
}
