import { isAtLeast } from "../../argocd/version.ts";
import { loadFunctionsFor } from "../../gotemplate/index.ts";
import { type FieldPath, type JsonObject, listAt, objectAt, stringsAt, toJsonText } from "../../support/json.ts";
import { compileObject } from "../object-template.ts";
import type { Parameters } from "../parameters.ts";
import type { Templating } from "../templating.ts";
import type { GeneratorContext, Invocation } from "./generator.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/generator_spec_processor.go, applicationset/utils/utils.go.

/** A matrix's second child, rendered with one row of the first. Any other entry is returned as it is. */
export async function interpolate({ entry, path, outer }: Invocation, context: GeneratorContext): Promise<JsonObject> {
  if (!outer || Object.keys(outer).length === 0) return entry;
  const { templating, settings } = context;
  const rendered = isAtLeast(settings.version, "3.4")
    ? renderEntry(entry, { path, outer, templating })
    : compileObject(entry, path, templating)(outer);
  // A parameter can bring in a template of its own, which the child then runs.
  if (templating.isGo) await loadFunctionsFor(toJsonText(rendered));
  return rendered;
}

/** Renders a matrix's child. `values` that use a missing parameter are left for the child itself to render. */
function renderEntry(
  entry: JsonObject,
  using: { path: FieldPath; outer: Parameters; templating: Templating },
): JsonObject {
  const { outer, templating } = using;
  const result: JsonObject = {};
  for (const kind in entry) {
    const path = [...using.path, kind];
    const { values, generators, ...rest } = objectAt(entry, kind);
    const spec = { ...compileObject(rest, path, templating)(outer) };
    if (values) {
      spec.values = Object.fromEntries(
        Object.entries(stringsAt(values)).map(([key, text]) => [
          key,
          templating.renderIfPossible(text, outer, [...path, "values", key]),
        ]),
      );
    }
    if (generators) {
      spec.generators = listAt(generators).map((child, index) =>
        renderEntry(objectAt(child), { ...using, path: [...path, "generators", index] }),
      );
    }
    result[kind] = spec;
  }
  return result;
}
