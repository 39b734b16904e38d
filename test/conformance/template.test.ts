import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { executeTemplate, loadFunctionsFor, TemplateError } from "../../src/gotemplate/index.ts";
import { parseYaml } from "../../src/kubernetes/yaml/index.ts";
import { groupBy } from "../../src/support/memo.ts";

const read = (name) => JSON.parse(fs.readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8"));

/** The output, or undefined where the template fails as it would in Argo CD. */
async function render({ template, params, options }) {
  await loadFunctionsFor(template);
  const missingKey = options?.at(-1)?.replace("missingkey=", "");
  try {
    return executeTemplate(template, structuredClone(params), { missingKey, parseYaml });
  } catch (error) {
    if (error instanceof TemplateError) return undefined;
    throw error;
  }
}

describe("gives what Argo CD gives", () => {
  test.for(read("template.json").cases)("$name", async (recorded) => {
    expect(await render(recorded)).toBe(recorded.output);
  });
});

describe("gives what Go gives for generated templates", () => {
  const { params, cases } = read("template-generated.json");
  test.for([...groupBy(cases, ({ group }) => group)])("%s", async ([, group]) => {
    for (const recorded of group)
      expect(await render({ ...recorded, params }), recorded.template).toBe(recorded.output);
  });
});
