import fs from "node:fs";
import path from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createExampleRepository } from "../../scripts/demo/repository.mjs";
import { parseConfig } from "../../src/config/parse.ts";
import { parsePlan, planChange, renderHtml, renderMarkdown, renderSarif, renderText } from "../../src/index.ts";
import { temporaryFolder } from "../support/files.ts";

// The fixtures are what 1.0.0's `init` and `diff --format json` wrote for examples/fleet, byte for byte. Never edit them.

const fixture = (name: string) => path.join(import.meta.dirname, "fixtures", name);
const read = (file: string) => fs.readFileSync(file, "utf8");
const fitsSchema = (name: string, value: unknown) =>
  new Ajv({ strict: false }).validate(JSON.parse(read(`schemas/${name}.schema.json`)), value);

test.each(["passed", "blocked"])("a %s plan of 1.0.0 opens whole, and gives every report", (verdict) => {
  const text = read(fixture(`${verdict}-1.0.0.json`));
  const plan = parsePlan(text, "plan.json");
  expect(plan).toEqual(JSON.parse(text));
  expect(fitsSchema("plan", JSON.parse(text))).toBe(true);
  for (const report of [renderMarkdown(plan), renderText(plan), renderHtml(plan)]) {
    expect(report).toContain(verdict);
    expect(report).toContain("payments-production");
  }
  for (const { rule } of plan.findings) expect(renderSarif(plan)).toContain(rule);
});

test("a config of 1.0.0 opens whole, and plans the example", async () => {
  const configFile = fixture("config-1.0.0.yaml");
  const text = read(configFile);
  expect(await parseConfig(text, configFile)).toEqual(parse(text));
  expect(fitsSchema("config", parse(text))).toBe(true);
  const repo = temporaryFolder();
  createExampleRepository(repo);
  const plan = await planChange({ repo, configFile, offline: true });
  expect(plan.verdict).toBe("passed");
  expect(plan.applications).toContainEqual(expect.objectContaining({ name: "payments-production", status: "changed" }));
});
