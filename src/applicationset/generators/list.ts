import { FieldError } from "../../argocd/field-error.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import { parseYaml } from "../../kubernetes/yaml/index.ts";
import { asFault } from "../../support/errors.ts";
import { type FieldPath, isObject, type Json, type JsonObject, setEntry } from "../../support/json.ts";
import { type Parameters, toParameters } from "../parameters.ts";
import type { Generator } from "./generator.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/list.go.

export const listGenerator: Generator<{ elements?: Json[]; elementsYaml?: string }> = {
  fields: { elements: { list: "raw" }, elementsYaml: "string" },

  generate({ elements = [], elementsYaml }, path, { templating }) {
    const written = elements.map((item, index) => {
      const place = [...path, "elements", index];
      const element = asElement(item, place);
      return templating.isGo ? toParameters(element) : flatParameters(element, place);
    });
    // Argo CD neither flattens nor type-checks `elementsYaml`, with or without goTemplate.
    const parsed = elementsYaml ? parseElements(elementsYaml, [...path, "elementsYaml"]).map(toParameters) : [];
    return [...written, ...parsed].map((parameters) => ({ parameters, files: [] }));
  },
};

function flatParameters(element: JsonObject, path: FieldPath): Parameters {
  const parameters: Parameters = {};
  const add = (value: Json | undefined, ...field: string[]): void => {
    if (typeof value === "string") return setEntry(parameters, field.join("."), value);
    throw refusal([...path, ...field], "error parsing value as string. Put it in quotes, or set goTemplate: true");
  };
  for (const [key, value] of Object.entries(element)) {
    if (key !== "values") add(value, key);
    else if (isObject(value)) for (const [name, item] of Object.entries(value)) add(item, key, name);
    else throw refusal([...path, key], "error parsing values map. It must be a map of strings");
  }
  return parameters;
}

function parseElements(text: string, path: FieldPath): JsonObject[] {
  let parsed: Json;
  try {
    parsed = parseYaml(text) ?? [];
  } catch (error) {
    throw refusal(path, `it is not valid YAML: ${asFault(error).message.replace(/\.$/, "")}`);
  }
  if (!Array.isArray(parsed)) throw refusal(path, "it must be a list of maps");
  return parsed.map((item) => asElement(item, path));
}

function asElement(item: Json, path: FieldPath): JsonObject {
  if (item === null || isObject(item)) return item ?? {};
  throw refusal(path, "each element must be a map");
}

function refusal(path: FieldPath, problem: string): FieldError {
  return new FieldError(path, `${formatPath(path)}: ${problem}.`);
}
