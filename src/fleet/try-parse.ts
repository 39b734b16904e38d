import { parseManifests, parseYaml } from "../kubernetes/yaml/index.ts";
import { unlessFault } from "../support/errors.ts";
import { isObject, type Json, type JsonObject } from "../support/json.ts";

// Parsing for hints. A broken file gives none, and whatever renders it reports the error.

export function tryParseYaml(text: string): Json | undefined {
  return unlessFault(() => parseYaml(text));
}

/** With lists unwrapped. */
export function tryParseManifests(text: string): JsonObject[] | undefined {
  return unlessFault(() => parseManifests(text))
    ?.flatMap(({ object }) => (Array.isArray(object.items) ? object.items : [object]))
    .filter(isObject);
}
