import { RawJson } from "../../gotemplate/index.ts";
import type { JsonObject } from "../../support/json.ts";
import { flatten, type Parameters, toParameters } from "../parameters.ts";
import { fixtureFor } from "./fixtures.ts";
import type { Generator } from "./generator.ts";
import { addValues, VALUES_FIELD, type WithValues } from "./values.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/plugin.go.

export const plugin: Generator<WithValues & { input?: { parameters?: JsonObject } }> = {
  fields: {
    configMapRef: { fields: { name: "string" } },
    input: { fields: { parameters: { map: "raw" } } },
    ...VALUES_FIELD,
  },

  generate(spec, path, context) {
    const { templating } = context;
    return fixtureFor("plugin", spec, context).items.map((item) => {
      const answer = toParameters(item as JsonObject);
      const parameters: Parameters = templating.isGo ? answer : flatten(answer);
      // Argo CD nests the input even without goTemplate, where no template can then read it.
      const given = Object.entries(toParameters(spec.input?.parameters ?? {}));
      const input = Object.fromEntries(given.map(([name, value]) => [name, new RawJson(value)]));
      parameters.generator = { input: { parameters: input } };
      return { parameters: addValues(parameters, { spec, path, templating }), files: [] };
    });
  },
};
