import fs from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { generatedFiles } from "../../scripts/generate/files.mjs";
import { Config } from "../../src/config/schema.ts";

const read = (file: string) => fs.readFileSync(file, "utf8");

test("the schemas and the docs' tables are fresh", async () => {
  for (const [file, text] of Object.entries(await generatedFiles()))
    expect(read(file), `${file} is stale: npm run generate`).toBe(text);
});

test("the config's JSON Schema and wetdiff agree on the manual's examples, and on a misspelt key", () => {
  const validate = new Ajv({ strict: false }).compile(JSON.parse(read("schemas/config.schema.json")));
  const verdicts = (text: string) => [validate(parse(text)), Config.safeParse(parse(text)).success];
  const examples = [...read("docs/config.md").matchAll(/```yaml\n([^]*?)```/g)];
  expect(examples).not.toEqual([]);
  for (const [, example] of examples) expect(verdicts(example)).toEqual([true, true]);
  expect(verdicts("rules: { shared-resources: warning }")).toEqual([false, false]);
});
