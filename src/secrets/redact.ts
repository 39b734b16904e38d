import { isObject, type Json, type JsonObject, objectAt, stringAt } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import type { TextSpan } from "./encodings.ts";
import { loginsIn } from "./logins.ts";
import { nameOfValue } from "./object-values.ts";
import { hideReplacements } from "./replacements.ts";
import { type Match, searchFor, type SecretSearch } from "./search.ts";
import { HIDDEN } from "./secret-object.ts";
import { secretValuesInText } from "./text-values.ts";

/** The fields of our results that identify things, or hold our own vocabulary. Only a URL's login is hidden in them. */
const IDENTIFIERS = new Set(
  `verdict failOn targetBranch base head environments unreadFiles changedConfig run instance namespace
   name previousName environment cluster status causes branch group kind change folds type trigger phase rule severity
   application set deletedWith allowLine file path id roots clusters from to`.split(/\s+/),
);
/** A shorter text is searched faster than it is looked up. */
const LONG_TEXT = 200;

export interface RedactOptions {
  readonly values: Iterable<string>;
  /** Further values, hidden in error messages only. */
  readonly valuesInErrors?: Iterable<string>;
  /** The names of the Applications whose Secrets are known on one side only. See `hideReplacements`. */
  readonly halfRendered?: ReadonlySet<string>;
}

/** Copies a result, or a part of one, with `(hidden)` for the secret values that `applies` to. */
export type Redact = <T>(result: T, applies?: (value: string) => boolean) => T;

/** Each distinct long text is searched once, however many Applications show it. */
export function openRedactor({ values, valuesInErrors = [], halfRendered }: RedactOptions): Redact {
  const find = searchFor(values);
  const searchText = memoized(find);
  // A line's sign is no part of a value, though base64 has `+` too.
  const searchDiff = memoized((diff, key) => find(diff.replace(/^[-+]/gm, " "), key));
  const searchErrors = searchFor(valuesInErrors);
  const errorMatches = new Map<string, Match[]>();
  const cleanManifests = new WeakSet<JsonObject>();

  return <T>(result: T, applies: (value: string) => boolean = () => true): T => {
    let found = 0;
    const matchesIn = (text: string, key: string, search = searchText): Match[] => {
      const matches = search(text, key);
      found += matches.length;
      return matches.filter(({ value }) => value === undefined || applies(value));
    };
    const redactText = (text: string, key: string): string => hide(text, matchesIn(text, key));

    function redactDiff(diff: string, key: string, owner: string): string {
      const redacted = hide(diff, matchesIn(diff, key, searchDiff));
      return halfRendered?.has(owner) ? hideReplacements(redacted.split("\n"), HIDDEN).join("\n") : redacted;
    }

    function redactMessage(text: string): string {
      const own = memoize(errorMatches, text, () => [...searchErrors(text, ""), ...credentialsQuotedIn(text)]);
      return hide(text, [...matchesIn(text, ""), ...own]);
    }

    function redactManifest(object: JsonObject): JsonObject {
      if (cleanManifests.has(object)) return object;
      const foundBefore = found;
      const copy = mapScalars(object, "", redactText) as JsonObject;
      if (found === foundBefore) cleanManifests.add(object);
      if (copy === object) return object;
      const identity = Object.entries(objectAt(object, "metadata")).filter(([key]) => /^name(?:space)?$/.test(key));
      const metadata = { ...objectAt(copy, "metadata"), ...Object.fromEntries(identity) };
      return { ...copy, apiVersion: object.apiVersion, kind: object.kind, metadata };
    }

    /** `owner` is the name of the Application or object that the field belongs to. */
    function redactField(key: string, value: Json | undefined, record: JsonObject, owner: string): unknown {
      if (key === "manifest" && isObject(value)) return redactManifest(value);
      if (key === "objects" && Array.isArray(value)) return (value as JsonObject[]).map(redactManifest);
      if (key === "lines" && Array.isArray(value) && value.length > 0)
        return redactDiff((value as string[]).join("\n"), stringAt(record, "place") ?? "", owner).split("\n");
      // An image's name, unlike an object's, is part of a value.
      if (key === "versions") return mapScalars(value, "", (text, at) => (at === "type" ? text : redactText(text, at)));
      if (Array.isArray(value)) return value.map((item) => redactField(key, item, record, owner));
      if (isObject(value)) {
        const name = stringAt(value, "name") ?? owner;
        const fields = Object.entries(value).map(([field, item]) => [field, redactField(field, item, value, name)]);
        return Object.fromEntries(fields);
      }
      if (typeof value !== "string") return value;
      if (IDENTIFIERS.has(key)) return hide(value, loginsIn(value));
      if (key === "diff" || key === "specDiff" || key === "fullDiff") return redactDiff(value, "", owner);
      return key === "message" || key === "reason" ? redactMessage(value) : redactText(value, "name");
    }
    return redactField("", result as Json, {}, "") as T;
  };
}

/** For a line of a log, or an error that ends the run: hides what the text itself shows to be a credential. */
export function redactLogText(text: string): string {
  return hide(text, [...loginsIn(text), ...credentialsQuotedIn(text)]);
}

/** A renderer's error may quote a whole map of values. In its prose, `token: expired` is no credential. */
function credentialsQuotedIn(message: string): Match[] {
  const quoted = secretValuesInText(message, "unknown", "spec").filter((value) => /^\S*[\d!@#$%^&*]\S*$/.test(value));
  return quoted.length > 0 ? searchFor(quoted)(message, "") : [];
}

/** Overlapping spans go as one. */
export function hide(text: string, spans: readonly TextSpan[]): string {
  let [result, done] = ["", 0];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start >= done) result += text.slice(done, start) + HIDDEN;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** Rewrites the strings and numbers of a value, each given with its key. What does not change is not copied. */
export function mapScalars(
  value: Json | undefined,
  key: string,
  rewrite: (text: string, key: string) => string,
): Json | undefined {
  if (value === undefined || value === null || typeof value === "boolean") return value;
  if (typeof value !== "object") {
    const text = rewrite(String(value), key);
    return text === String(value) ? value : text;
  }
  if (Array.isArray(value)) {
    const items = value.map((item) => mapScalars(item, key, rewrite) as Json);
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  let copy = value;
  for (const field of Object.keys(value)) {
    const item = mapScalars(value[field], field === "value" ? (nameOfValue(value) ?? key) : field, rewrite);
    if (item === value[field]) continue;
    if (copy === value) copy = { ...value };
    copy[field] = item;
  }
  return copy;
}

function memoized(search: SecretSearch): SecretSearch {
  const byKey = new Map<string, Map<string, Match[]>>();
  return (text, key) => {
    if (text.length < LONG_TEXT) return search(text, key);
    const byText = memoize(byKey, key, () => new Map<string, Match[]>());
    return memoize(byText, text, () => search(text, key));
  };
}
