import { FieldError } from "../../argocd/field-error.ts";
import { formatValue } from "../../gotemplate/index.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import { type FieldPath, type JsonObject, setEntry } from "../../support/json.ts";
import { MAX_APPLICATIONS_PER_SET } from "../../support/limits.ts";
import { mergeInto } from "../deep-merge.ts";
import { parameterAt, type Parameters } from "../parameters.ts";
import { pastLimit } from "../templating.ts";
import type { Generator, Row } from "./generator.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/matrix.go, applicationset/utils/map.go.

export const matrix: Generator<{ generators?: JsonObject[] }> = {
  fields: {},

  async generate({ generators = [] }, path, context) {
    const [first, second] = generators.map((entry, index) => ({ entry, path: [...path, "generators", index] }));
    if (!first || !second || generators.length > 2) {
      throw new FieldError(
        path,
        `${formatPath(path)}: Matrix support only two generators, and this has ${generators.length}.`,
      );
    }
    const rows: Row[] = [];
    for (const outer of await context.runChild(first, context)) {
      for (const inner of await context.runChild({ ...second, outer: outer.parameters }, context)) {
        // With goTemplate, the first child wins where both have a key.
        const parameters = context.templating.isGo
          ? mergeInto(inner.parameters, outer.parameters)
          : combineFlat([outer.parameters, inner.parameters], path);
        rows.push({ parameters, files: [...outer.files, ...inner.files], cluster: outer.cluster ?? inner.cluster });
      }
      if (rows.length > MAX_APPLICATIONS_PER_SET) throw pastLimit(`A matrix has over ${MAX_APPLICATIONS_PER_SET} rows`);
    }
    return rows;
  },
};

function combineFlat(parts: readonly Parameters[], path: FieldPath): Parameters {
  const combined: Parameters = {};
  for (const [key, value] of parts.flatMap((part) => Object.entries(part))) {
    const text = formatValue(value);
    if ((parameterAt(combined, key) ?? text) !== text) {
      const remedy = "Rename it in one of them; a git generator takes a pathParamPrefix";
      throw new FieldError(
        path,
        `${formatPath(path)}: found duplicate key ${key}, with a different value in each child. ${remedy}.`,
      );
    }
    setEntry(combined, key, text);
  }
  return combined;
}
