import type { ApplicationChange, ObjectChange } from "../model/application-change.ts";
import type { Finding } from "../model/finding.ts";
import { escapeRegExp } from "../model/regexp.ts";
import { base64Forms, CREDENTIAL_KEY, fromBase64, isCommonplace, KEYWORD, namesCredential } from "./secret-values.ts";

// Which texts of a report could be copies of a Secret's value, so that only the Applications whose inputs hold one of
// them need to be rendered. The everyday change, a new image tag, has none.

const KEY = /^[-\s]*["']?([\w./-]{1,80})["']?(?::(?:\s+|$)|=(?!=|$))/;
/** From the longest runs that may be one value, down to single words. */
const PIECES = [/[^\s"']{4,}/g, /[^\s"':@/,;&?=]{4,}/g, /[A-Za-z\d+/]{8,}={0,2}/g, /[A-Za-z\d]{6,}/g];
const VERSION = /^(?:(?:release|main|master|sha|sha256)[-_:])?(?:v?\d+(?:[-+._]\w+)*|[\da-f]{7,64})$/;
const URL_PASSWORD = /:\/\/[^\s:/@]{0,200}:[^\s/@]{1,500}@/;
const RANDOM = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d+/=]{12,}$/;
/** Such a line never holds more than our own words, a type, or a digest of other lines. */
const UNTELLING_KEY = /^(?:apiVersion|kind)$|checksum/i;
/** As in `secretKeyRef.key` and `passwordKey`, it names an entry of a Secret. */
const NAMES_ENTRY = /^key$|(?:password|token)Key$/i;
const LONGEST_PIECE = 200;

/** What a change brings into the report of one Application. */
export function piecesOfChange(change: ApplicationChange): Set<string> {
  const { resources, promotion, specChange, specDiff = "", reason = "", affected } = change;
  const objects = [...resources, ...(promotion?.resources ?? [])];
  const versions = [...objects, ...(specChange ? [specChange] : [])].flatMap(versionsOf);
  const diffs = [specDiff, ...objects.map(({ diff }) => diff)];
  const pieces = [...diffs.flatMap((diff) => piecesOfDiff(diff, versions)), ...(affected ? piecesOf(reason) : [])];
  return new Set(pieces);
}

export function piecesOfFinding({ rule, message, new: isNew }: Finding): Set<string> {
  if (!isNew || rule === "not-evaluated") return new Set();
  // Only a renderer's complaint holds values that are not quoted.
  const values = rule.endsWith("-failed") ? [message] : (message.match(/"[^"]*"/g) ?? []);
  return new Set(values.flatMap(piecesOf));
}

/** All that a listing of objects or of diffs shows. */
export function piecesOfResult(value: unknown, key = "", found = new Set<string>()): Set<string> {
  if (typeof value === "object" && value !== null) {
    for (const [name, item] of Object.entries(value)) piecesOfResult(item, name, found);
  } else if (typeof value === "string" && !UNTELLING_KEY.test(key)) {
    const pieces = key === "diff" ? piecesOfDiff(value, []) : value.split("\n").flatMap(piecesOf);
    for (const piece of pieces) found.add(piece);
  }
  return found;
}

/** Each way to cut a text into what may be one value, and the same of what it holds in base64. */
export function piecesOf(text: string): string[] {
  const cut = (part: string): string[] => [part.trim(), ...PIECES.flatMap((pattern) => part.match(pattern) ?? [])];
  const own = new Set(cut(text));
  const decoded = [...own].flatMap(
    (piece) =>
      fromBase64(piece)
        ?.match(/^[^\0-\x08]+$/)?.[0]
        .split("\n") ?? [],
  );
  const all = [...own, ...decoded.flatMap(cut)].filter((piece) => piece.length >= 4 && !KEYWORD.test(piece));
  return all.map((piece) => piece.slice(0, LONGEST_PIECE));
}

/** These find any of the pieces in an Application's inputs, plain or in base64. A mere word counts only as a credential. */
export function patternsFor(pieces: readonly string[]): RegExp[] {
  const anyOf = (texts: readonly string[]): string => [...new Set(texts)].map(escapeRegExp).join("|") || "(?!)";
  const telling = [...pieces.filter((piece) => !isWord(piece)), ...pieces.flatMap(base64Forms)];
  const credential = String.raw`(?:${CREDENTIAL_KEY.source})[\w.-]{0,80}["']?\s*[:=]\s*["']?|://[^\s:/@]{0,200}:`;
  return [
    new RegExp(anyOf(telling)),
    new RegExp(String.raw`(?:${credential})(?:${anyOf(pieces.filter(isWord))})(?![\w./-])`, "i"),
  ];
}

/** Nearly every Application's inputs hold some of these. */
export function isWord(piece: string): boolean {
  return isCommonplace(piece) || /^(?:[a-z]{1,15}|[A-Z]{1,11})$/.test(piece);
}

/** Of the lines that change, all that is on one side only. Of the rest, what looks like a credential. */
function piecesOfDiff(diff: string, versions: readonly string[]): string[] {
  const sides = { "-": new Set<string>(), "+": new Set<string>() };
  const credentials: string[] = [];
  for (const line of diff.split("\n")) {
    if (/^(?:@@|--- |\+\+\+ )/.test(line)) continue;
    const [start = "", key = ""] = KEY.exec(line.slice(1)) ?? [];
    if (UNTELLING_KEY.test(key) || line.includes("(hidden")) continue;
    const value = versions.reduce((rest, version) => rest.replaceAll(version, " "), line.slice(1 + start.length));
    const pieces = [...piecesOf(value.replace(/^[-\s]*["']?|["']$/g, "")), ...(RANDOM.test(key) ? [key] : [])];
    const isCredential = (namesCredential(key) && !NAMES_ENTRY.test(key)) || URL_PASSWORD.test(value);
    for (const piece of pieces) {
      if (isCredential || RANDOM.test(piece)) credentials.push(piece);
      if (line[0] === "-" || line[0] === "+") sides[line[0]].add(piece);
    }
  }
  const changed = [...sides["-"], ...sides["+"]].filter((piece) => sides["-"].has(piece) !== sides["+"].has(piece));
  return [...changed, ...credentials];
}

/** The longest first, as one may hold another. */
function versionsOf({ versions }: ObjectChange): string[] {
  const parts = versions.flatMap(({ from, to }) => [...from.split("@"), ...to.split("@")]);
  return parts.filter((part) => VERSION.test(part)).sort((a, b) => b.length - a.length);
}
