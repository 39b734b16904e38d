import { isZero } from "../argocd/shape.ts";
import { isObject, type JsonObject, setEntry, valueAt } from "../support/json.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/generator_spec_processor.go.

/** A generator's own template wins, and the set's fills its empty fields. So `false`, `0`, `""` and `[]` never override. */
export function overrideTemplate(own: JsonObject, fallback: JsonObject): JsonObject {
  const result = { ...own };
  for (const [key, filler] of Object.entries(fallback)) {
    const value = valueAt(own, key);
    if (isObject(value) && isObject(filler)) {
      // Go holds valuesObject as raw JSON bytes, so it is replaced whole and never merged.
      if (key !== "valuesObject") setEntry(result, key, overrideTemplate(value, filler));
    } else if (isZero(value)) {
      setEntry(result, key, filler);
    }
  }
  return result;
}
