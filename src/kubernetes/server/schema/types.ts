import { memoize } from "../../../support/memo.ts";
import { sharedCache } from "../../../support/shared-cache.ts";
import generated from "./generated/built-in.json" with { type: "json" };

// The generated file spells each struct as one line of `field:type@first-last` entries, so that loading it parses only
// strings. A line is read when an object first reaches that struct.

export type ScalarType =
  "any" | "boolean" | "byte" | "int-or-string" | "int32" | "int64" | "number" | "quantity" | "string" | "time";

export type Type =
  | { readonly is: "scalar"; readonly name: ScalarType }
  | { readonly is: "struct"; readonly name: string }
  | { readonly is: "map"; readonly of: Type }
  /** `keys` tell the items apart for server-side apply: none for the whole item, undefined if nothing does. */
  | { readonly is: "list"; readonly of: Type; readonly keys: readonly string[] | undefined };

export const OBJECT_META: Type = { is: "struct", name: "meta.v1.ObjectMeta" };

const kinds: Readonly<Record<string, string>> = generated.kinds;
const types: Readonly<Record<string, string>> = generated.types;
const structs = sharedCache<string, ReadonlyMap<string, Type>>();

/** The release whose schemas stand in for this one. */
export function nearestRelease(release: number): number {
  return Math.min(Math.max(release, generated.oldest), generated.newest);
}

/** The type of a kind that this release has, whether or not it is served by default. */
export function typeOfKind(apiVersion: string, kind: string, release: number): Type | undefined {
  const [name] = entriesIn(kinds[`${apiVersion}/${kind}`] ?? "", release);
  return name ? { is: "struct", name } : undefined;
}

export function fieldsOf(struct: string, release: number): ReadonlyMap<string, Type> {
  return memoize(structs, `${struct}@${release}`, () => {
    const entries = entriesIn(types[struct] ?? "", release).map((entry) => entry.split(":"));
    return new Map(entries.map(([field = "", type = ""]) => [field, parseType(type)]));
  });
}

function entriesIn(line: string, release: number): string[] {
  const nearest = nearestRelease(release);
  return line.split(" ").flatMap((spelt) => {
    const [entry = "", range] = spelt.split("@");
    const [first = 0, last = Infinity] = range?.split("-").map(Number) ?? [];
    return first <= nearest && nearest <= last ? [entry] : [];
  });
}

function parseType(text: string): Type {
  if (text.startsWith("{")) return { is: "map", of: parseType(text.slice(1, -1)) };
  if (!text.startsWith("["))
    return text.includes(".") ? { is: "struct", name: text } : { is: "scalar", name: text as ScalarType };
  const end = text.lastIndexOf("]");
  const keys = text.slice(end + 1);
  return {
    is: "list",
    of: parseType(text.slice(1, end)),
    keys: keys === "=" ? [] : keys ? keys.split(",") : undefined,
  };
}
