import { parseJson } from "../../kubernetes/yaml/index.ts";
import type { Sources } from "../../model/sources.ts";
import { isObject, type Json, type JsonObject, objectAt, stringAt, toJsonText } from "../../support/json.ts";
import { MAX_SCHEMA_DOCUMENTS } from "../../support/limits.ts";
import { limitFault, parsing, refusalIn } from "../faults.ts";
import { type Input, inputFrom, textOf } from "../inputs.ts";

/** Where Helm takes a chart's schema to be. */
const HOME = "file:///values.schema.json";
const STANDARD_DIALECT = /^https?:\/\/json-schema\.org\/(?:draft-0[467]\/|draft\/20(?:19-09|20-12)\/)?schema#?$/;
const REFERENCE_KEYS = new Set(["$ref", "$dynamicRef", "$recursiveRef"]);

/**
 * A values schema for which Helm has nothing to load. It would otherwise follow a `$ref` to any URL, and to any file of
 * this machine. Each remote document is fetched by us, and embedded under its own URL as its id.
 */
export async function selfContained(file: Input, sources: Sources): Promise<Input> {
  const text = await textOf(file);
  if (!mayReferOutside(text)) return file;
  const wanted = new Set<string>();
  const written = parsing(file, () => parseJson(text));
  const schema = cleaned(written, HOME, wanted);
  if (!isObject(written) || !isObject(schema)) return file;
  const definitions = { ...objectAt(schema, "definitions") };
  const known = new Set([HOME, ...idsIn(written, HOME)]);
  for (const url of wanted) {
    if (known.has(url) || url.startsWith("urn:")) continue;
    if (!/^https?:/.test(url)) throw refusalIn(file, `the schema refers to ${url}, which is outside the chart`);
    if (known.add(url).size > MAX_SCHEMA_DOCUMENTS) {
      throw limitFault(`${file.path} refers to more than ${MAX_SCHEMA_DOCUMENTS} documents`);
    }
    const download = (await sources.download(url)).toString();
    const document = { ...objectAt(parsing(file, () => parseJson(download))), $id: url };
    definitions[url] = cleaned(document, url, wanted);
  }
  return inputFrom(file.path, toJsonText({ ...schema, definitions }));
}

/** A quick test that errs towards yes. It includes `\u` escapes, which could spell `$ref`. */
function mayReferOutside(text: string): boolean {
  if (/"\$(?:ref|dynamicRef|recursiveRef)"\s*:\s*"[^#]|\\u00[2-7][^ce67]|\\u00[4-7]/i.test(text)) return true;
  return [...text.matchAll(/"\$schema"\s*:\s*"([^"]*)"/g)].some(([, dialect = ""]) => !STANDARD_DIALECT.test(dialect));
}

/** Makes references absolute, noting their documents, and drops any dialect that Helm would have to fetch. */
function cleaned(value: Json, outerBase: string, wanted: Set<string>): Json {
  if (Array.isArray(value)) return value.map((item) => cleaned(item, outerBase, wanted));
  if (!isObject(value)) return value;
  const base = absolute(stringAt(value, "$id") ?? "", outerBase);
  const entries = Object.entries(value).flatMap(([key, item = null]): [string, Json][] => {
    if (typeof item !== "string") return [[key, cleaned(item, base, wanted)]];
    if (key === "$schema" && !STANDARD_DIALECT.test(item)) return [];
    if (item.startsWith("#") || STANDARD_DIALECT.test(item)) return [[key, item]];
    if (!REFERENCE_KEYS.has(key)) return [[key, key === "$id" ? unloadable(base) : item]];
    const url = absolute(item, base);
    wanted.add(withoutFragment(url));
    return [[key, unloadable(url)]];
  });
  return Object.fromEntries(entries);
}

/** Whether an id counts depends on the dialect. Where it does not, Helm would read a `file:` URL from this machine. */
function unloadable(url: string): string {
  return withoutFragment(url) === HOME ? url : url.replace(/^file:\/\//, "chart://local");
}

/** The ids that stand where Helm looks for them. */
function idsIn(schema: JsonObject, outerBase: string): string[] {
  const base = absolute(stringAt(schema, "$id") ?? "", outerBase);
  const nested = ["definitions", "$defs", "properties"].flatMap((key) => Object.values(objectAt(schema, key)));
  return [withoutFragment(base), ...nested.filter(isObject).flatMap((each) => idsIn(each, base))];
}

function absolute(reference: string, base: string): string {
  return URL.parse(reference, base)?.href ?? (reference || base);
}

function withoutFragment(url: string): string {
  return url.replace(/#[^]*/, "");
}
