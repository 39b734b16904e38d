import type { GoShape } from "../../argocd/shape.ts";
import { StringMap } from "../../gotemplate/index.ts";
import type { FieldPath } from "../../support/json.ts";
import type { Parameters } from "../parameters.ts";
import type { Templating } from "../templating.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/value_interpolation.go.

export type WithValues = { values?: Record<string, string> };

export const VALUES_FIELD: Record<string, GoShape> = { values: { map: "string" } };

/** Adds a generator's `values` to one set of its parameters. Each is rendered with those, and never with other values. */
export function addValues(
  parameters: Parameters,
  from: { spec: WithValues; path: FieldPath; templating: Templating },
): Parameters {
  const { spec, path, templating } = from;
  const rendered = Object.entries(spec.values ?? {}).map(([key, text]): [string, string] => [
    key,
    templating.renderText(text, parameters, [...path, "values", key]),
  ]);
  return addRenderedValues(parameters, rendered, templating);
}

export function addRenderedValues(
  parameters: Parameters,
  values: [string, string][],
  { isGo }: Templating,
): Parameters {
  if (!isGo) for (const [key, text] of values) parameters[`values.${key}`] = text;
  else if (values.length > 0) parameters.values = new StringMap(values);
  return parameters;
}
