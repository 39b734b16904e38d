import type { VersionMove } from "../model/application-change.ts";
import { isObject, type Json, type JsonObject, listAt } from "../support/json.ts";
import { groupBy, memoize } from "../support/memo.ts";
import { escapeRegExp } from "../support/regexp.ts";
import { base64Forms, base64RunsIn, ESCAPINGS, type TextSpan, unescape } from "./encodings.ts";
import { type KeyRole, MAY_NAME_CREDENTIAL, roleAt, roleOfKey } from "./keys.ts";
import { hide, mapScalars } from "./redact.ts";
import {
  hasRandomWord,
  isCommonWord,
  isName,
  isPlaceholder,
  isSettingValue,
  isUnmistakable,
  isWord,
} from "./shapes.ts";
import { SHORTEST_VALUE } from "./text-values.ts";

// A fragment is a part of a text that could be a secret value, or a part of one. A value and a text that holds a copy of
// it share a fragment. So the fragments of a result tell which untouched Applications are worth rendering for their
// Secrets. The everyday change, a new image tag, has none.

export interface Fragments {
  readonly all: Set<string>;
  /** Whether the result adds a credential outside a Secret. Some chart may compute it, and so have it in no input. */
  addsCredential: boolean;
}

const KEY = /^[-\s]*(?:["']?([\w./-]{1,80})["']?(?::(?:\s+|$)|=(?!=|$)))?["']?/;
/** From the longest runs that may be one value, down to single words. */
const RUNS = [/[^\s"'\\]{4,}/g, /[^\s"'\\:@/,;&?=<>()]{4,}/g, /[A-Za-z\d]{8,}/g];
const TAG = /^(?:(?:release|main|master|sha|sha256)[-_:])?(?:v?\d+(?:[-+._]\w+)*|[\da-f]{7,64})$/;
/** Such a line holds a type, Argo CD's sync options, or a digest of other lines. */
const PUBLIC_KEY = /^(?:apiVersion|kind|argocd\.argoproj\.io\/(?:sync|compare)-options)$|checksum/i;
const VERSION_KEY = /(?:image|tag|version|revision|digest)$/i;
const FIELD_NAME = /^[a-z]+(?:[A-Z][a-z]+)+$/;
const LONGEST_FRAGMENT = 200;
/** A value that is run together with other letters is found by slices of this length, taken at every fourth offset. */
const SLICE = 8;
const SLICE_STEP = 4;

/** The fragments by which a secret value is found. */
export function fragmentsOfValue(value: string): string[] {
  const slices = Array.from(
    { length: isUnmistakable(value) ? SLICE_STEP : 0 },
    (_, offset) => slicesOf(value, offset)[0] ?? [],
  );
  return [value.slice(0, LONGEST_FRAGMENT), ...runsOf(value).filter(isDistinctive), ...slices.flat()];
}

/** Gives the fragments of one part of a result, such as an Application's change or a finding. Equal diffs are read once. */
export function openFragmentReader(): (part: unknown) => Fragments {
  const byDiff = new Map<string, Map<string, Fragments>>();
  // A large chart repeats most of its lines, above all in CRDs.
  const byText = new Map<string, string[]>();
  const readText: typeof fragmentsOfText = (text, role) =>
    memoize(byText, `${role} ${text}`, () => fragmentsOfText(text, role));
  return (part) => {
    const found: Fragments = { all: new Set(), addsCredential: false };
    const add = (fragments: Iterable<string>): void => {
      for (const fragment of fragments) found.all.add(fragment);
    };
    const tags = tagsIn(part as Json);
    const diffs = memoize(byDiff, tags.join(" "), () => new Map<string, Fragments>());
    const addScalar = (text: string, key: string): string => {
      if (!PUBLIC_KEY.test(key) && !VERSION_KEY.test(key))
        for (const line of text.split("\n")) add(readText(line.trim(), roleOfKey(key)));
      return text;
    };
    forEachField(part as Json, (key, value, record) => {
      if (key === "objects") mapScalars(value, "", addScalar);
      if (key === "manifest") mapScalars(rendererOptionsOf(value), "", addScalar);
      if (typeof value !== "string") return;
      if (key === "message") add(fragmentsOfFinding(value, record));
      if (key === "reason" && record.status !== "skipped" && record.affected) add(fragmentsOfText(value, "unknown"));
      if (key !== "diff" && key !== "specDiff") return;
      const { all, addsCredential } = memoize(diffs, value, () => fragmentsOfDiff(value, tags, readText));
      add(all);
      found.addsCredential ||= addsCredential;
    });
    return found;
  };
}

/**
 * Hides what looks like a credential on the unchanged lines of a diff. For a whole object this replaces the search of
 * untouched Applications, which would otherwise render them for a one-line change.
 */
export function hideUnchangedCredentials(diff: string): string {
  const lines = [...readLines(diff, { signs: " ", tags: [], readText: fragmentsOfText })];
  return hide(
    diff,
    lines.flatMap(({ credentials, span }) => (credentials.length > 0 ? [span] : [])),
  );
}

/**
 * These find any of the fragments in an Application's inputs, plain or in base64. A word counts only as a credential.
 * What looks like a field's name, such as `topologySpreadConstraints`, is ignored as a YAML key and in a template's path.
 */
export function patternsFor(fragments: readonly string[]): RegExp[] {
  const anyOf = (texts: readonly string[] = []): string => [...new Set(texts)].map(escapeRegExp).join("|") || "(?!)";
  const byShape = groupBy(fragments, (fragment) =>
    isWord(fragment) ? "word" : FIELD_NAME.test(fragment) ? "field" : "other",
  );
  const [words, fields, others = []] = (["word", "field", "other"] as const).map((shape) => byShape.get(shape));
  const literals = anyOf([...others, ...fragments.flatMap(base64Forms)]);
  const asValue = String.raw`(?:${anyOf(fields)})(?!\w*["']?:\s)(?<![\s(]\$?(?:\.\w+)+)`;
  const key = String.raw`(?:${MAY_NAME_CREDENTIAL.source})[\w.-]{0,80}["']?(?:,?\s*["']?value["']?)?\s*[:=]\s*["']?`;
  const asCredential = String.raw`(?:${key})(?:${anyOf(words)})(?![\w./-]|["']?:\s)|:(?:${anyOf(words)})@`;
  return [
    new RegExp(literals),
    ...(fields ? [new RegExp(asValue)] : []),
    ...(words ? [new RegExp(asCredential, "i")] : []),
  ];
}

/** Visits the fields of our own records, but not those of the manifests in them. */
function forEachField(
  value: Json | undefined,
  handle: (key: string, value: Json | undefined, record: JsonObject) => void,
): void {
  if (Array.isArray(value)) for (const item of value) forEachField(item, handle);
  if (!isObject(value)) return;
  for (const [key, item] of Object.entries(value)) {
    handle(key, item, value);
    if (key !== "objects" && key !== "manifest" && key !== "hunks") forEachField(item, handle);
  }
}

/** The parts of an Application that can reach a Secret which it renders. */
function rendererOptionsOf(manifest: Json | undefined): Json[] {
  const spec = isObject(manifest) && isObject(manifest.spec) ? manifest.spec : {};
  const sources = [spec.source, ...listAt(spec, "sources")].filter(isObject);
  return sources.flatMap(({ helm, kustomize, directory, plugin }) =>
    [helm, kustomize, directory, plugin].filter(isObject),
  );
}

/** The tags and digests that images and charts move between, the longest first, as one may hold another. */
function tagsIn(part: Json): string[] {
  const tags = new Set<string>();
  forEachField(part, (key, moves) => {
    if (key !== "versions") return;
    for (const { from, to } of moves as VersionMove[]) for (const tag of `${from}@${to}`.split("@")) tags.add(tag);
  });
  return [...tags].filter((tag) => TAG.test(tag)).sort((a, b) => b.length - a.length);
}

function fragmentsOfFinding(message: string, { rule, new: isNew }: JsonObject): string[] {
  if (!isNew || rule === "not-evaluated") return [];
  // Only a renderer's error holds values that are not quoted.
  const isError = typeof rule === "string" && rule.endsWith("-failed");
  const texts = isError ? [message] : (message.match(/"[^"]*"/g) ?? []);
  return texts.flatMap((text) => fragmentsOfText(text, "unknown"));
}

/** Of the lines that change, all that is on one side only. Of all lines, what looks like a credential. */
function fragmentsOfDiff(diff: string, tags: readonly string[], readText: typeof fragmentsOfText): Fragments {
  const found: Fragments = { all: new Set(), addsCredential: false };
  const [removed, added] = [new Set<string>(), new Set<string>()];
  for (const { sign, role, value, fragments, credentials } of readLines(diff, { signs: "-+ ", tags, readText })) {
    const side = { "-": removed, "+": added }[sign];
    for (const fragment of fragments) side?.add(fragment);
    for (const fragment of credentials) found.all.add(fragment);
    if (side === added && role.startsWith("credential") && hasRandomWord(value) && !isPlaceholder(value))
      found.addsCredential = true;
  }
  for (const fragment of [...removed, ...added])
    if (removed.has(fragment) !== added.has(fragment)) found.all.add(fragment);
  return found;
}

interface DiffLine {
  readonly sign: string;
  readonly role: KeyRole;
  /** What follows the key, less the image tags in it. */
  readonly value: string;
  /** Where that stands in the diff. */
  readonly span: TextSpan;
  readonly fragments: readonly string[];
  /** The fragments that look like credentials. */
  readonly credentials: readonly string[];
}

/** The lines that change, and the others that may hold a credential. `signs` picks among `-`, `+` and a space. */
function* readLines(
  diff: string,
  { signs, tags, readText }: { signs: string; tags: readonly string[]; readText: typeof fragmentsOfText },
): Generator<DiffLine> {
  const unsigned = diff.replace(/^[-+]/gm, " ");
  for (const { 0: line, index } of unsigned.matchAll(/^ .+/gm)) {
    const sign = diff.charAt(index);
    if (!signs.includes(sign)) continue;
    const [start = "", key = ""] = KEY.exec(line) ?? [];
    if (
      PUBLIC_KEY.test(key) ||
      (sign === " " && key !== "value" && !MAY_NAME_CREDENTIAL.test(line) && !/\d/.test(line))
    )
      continue;
    const offset = index + start.length;
    const role = (key === "value" ? roleAt(unsigned, offset, "") : roleOfKey(key)) ?? "unknown";
    const written = line.slice(start.length).replace(/["']$/, "");
    const value = role === "credential" ? written : tags.reduce((rest, tag) => rest.replaceAll(tag, " "), written);
    const fragments = [...readText(value, role), ...(hasRandomWord(key) ? [key] : [])];
    const credentials = fragments.filter((fragment) => {
      const isMixed = /[A-Z]/.test(fragment) && /[a-z]/.test(fragment) && isUnmistakable(fragment);
      return role === "credential" || isMixed || line.includes(`:${fragment}@`);
    });
    const from = credentials.includes(key) ? index + line.indexOf(key) : offset;
    yield { sign, role, value, span: { start: from, end: offset + written.length }, fragments, credentials };
  }
}

function fragmentsOfText(text: string, role: KeyRole): string[] {
  if (text.length < SHORTEST_VALUE || isPlaceholder(text)) return [];
  if (role === "setting" && isName(text)) return [];
  const plain = new Set([text, ...ESCAPINGS.map((escaping) => unescape(text, escaping))]);
  for (const { decoded } of base64RunsIn(text)) for (const line of decoded.split("\n")) plain.add(line.trim());
  const runs = [...new Set([...plain].flatMap(runsOf))];
  const glued = runs.filter((run) => run.length < LONGEST_FRAGMENT && isUnmistakable(run) && !isSettingValue(run));
  const isSetting = role === "setting" || isSettingValue(text);
  const isWhole = role === "credential" || (isWord(text) && !isCommonWord(text));
  return [
    ...(isWhole ? [text.slice(0, LONGEST_FRAGMENT)] : []),
    ...runs.flatMap((run) => (isSetting ? wholeNamesAround(run, text) : run)).filter(isDistinctive),
    ...glued.flatMap((run) => slicesOf(run, 0)),
  ];
}

/**
 * For `team-a` in `quay.io/team-a/web:1`, gives `quay.io/team-a/web`. Masking hides a value that looks like a name only
 * where it is no part of a longer one, so a search for the part gains nothing.
 */
function wholeNamesAround(run: string, text: string): string[] {
  const names = isName(run) ? (text.match(/[\w.-]+(?:\/[\w.-]+)*/g) ?? []).filter((name) => name.includes(run)) : [];
  const isPart = (name: string): boolean => name.split(/[./]/).includes(run) && isName(name);
  return names.length > 0 && names.every(isPart) ? names : [run];
}

function runsOf(text: string): string[] {
  return [text.trim(), ...RUNS.flatMap((pattern) => text.match(pattern) ?? [])].map((run) =>
    run.slice(0, LONGEST_FRAGMENT),
  );
}

function isDistinctive(run: string): boolean {
  return run.length >= SHORTEST_VALUE && !isWord(run) && !isSettingValue(run);
}

function slicesOf(text: string, offset: number): string[] {
  const slices: string[] = [];
  for (let start = offset; start + SLICE <= text.length; start += SLICE_STEP)
    slices.push(text.slice(start, start + SLICE));
  return slices.filter((slice) => /\d/.test(slice) && /[a-z]/i.test(slice) && !/[.:/]/.test(slice));
}
