import { parseManifests, parseYaml } from "../kubernetes/yaml/index.ts";
import { asFault } from "../model/errors.ts";
import { isObject, type Json, type JsonObject } from "../model/json.ts";

// Parsing for hints. A broken file gives none, and whatever renders it reports the error.

export function valueIn(text: string): Json | undefined {
  return unlessBroken(() => parseYaml(text));
}

/** With lists unwrapped. */
export function objectsIn(text: string): JsonObject[] | undefined {
  return unlessBroken(() => parseManifests(text))
    ?.flatMap(({ object }) => (Array.isArray(object.items) ? object.items : [object]))
    .filter(isObject);
}

function unlessBroken<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    asFault(error);
    return undefined;
  }
}
