import { StringMap } from "../gotemplate/index.ts";
import { RefusedError } from "../support/errors.ts";
import { setEntry } from "../support/json.ts";
import { isFreeMap, type Parameter, parameterAt, type Parameters } from "./parameters.ts";

// Mirrors mergo v1.0.2: merge.go.

/**
 * Merges as mergo does with override: maps recurse, and all else is replaced, even by an empty value. It changes
 * `target` in place and shares the winner's nested maps, so a later merge can reach other rows, as it does in Argo CD.
 */
export function mergeInto(target: Parameters, winner: Parameters | StringMap): Parameters {
  for (const [key, value] of entriesOf(winner)) {
    const existing = parameterAt(target, key);
    if (isFreeMap(existing) && (isFreeMap(value) || value instanceof StringMap)) {
      mergeInto(existing, value);
    } else if (existing instanceof StringMap && value instanceof StringMap) {
      for (const [name, text] of value) existing.set(name, text);
    } else if (!(existing instanceof StringMap && isFreeMap(value))) {
      setEntry(target, key, value);
    } else if (Object.keys(value).length > 0) {
      throw new RefusedError(
        `The ApplicationSet controller panics when it merges a free-form map, from a list element or a file, onto "${key}", ` +
          "which a generator made of strings. Give one of the two another name.",
      );
    }
  }
  return target;
}

function entriesOf(map: Parameters | StringMap): Iterable<[string, Parameter]> {
  return map instanceof StringMap ? map : Object.entries(map);
}
