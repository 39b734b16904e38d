import { parseDocument, parseManifests } from "../kubernetes/yaml/index.ts";
import { unlessFault } from "../support/errors.ts";
import { isObject, type Json, type JsonObject } from "../support/json.ts";

// Parsing for guesses. A broken file gives undefined, and whatever renders it reports the error.

export function tryParseYaml(text: string): Json | undefined {
  return unlessFault(() => parseDocument(text));
}

/** The objects in a file, with the items of a `List` in its place. */
export function tryParseManifests(text: string): JsonObject[] | undefined {
  return unlessFault(() => parseManifests(text))
    ?.flatMap(({ object }) => (Array.isArray(object.items) ? object.items : [object]))
    .filter(isObject);
}
