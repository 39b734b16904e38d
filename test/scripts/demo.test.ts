import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";

const demo = (...flags: string[]) =>
  execFileSync(process.execPath, ["scripts/demo.mjs", ...flags], { encoding: "utf8" });

test("the demo passes, and prints a change by each renderer and in each environment", () => {
  const text = demo();
  for (const word of [
    "development",
    "staging",
    "production",
    "2.4.0",
    "1Gi",
    "0 * * * *",
    "replicas-with-autoscaler",
  ]) {
    expect(text).toContain(word);
  }
});

test("its plan passes the plan's JSON Schema", () => {
  const validate = new Ajv({ strict: false }).compile(JSON.parse(fs.readFileSync("schemas/plan.schema.json", "utf8")));
  const plan = JSON.parse(demo("--format", "json"));
  validate(plan);
  expect(validate.errors).toBeNull();
  expect(plan.applications.filter(({ status }) => status === "changed")).toHaveLength(5);
  expect(validate({ ...plan, verdict: "fine" })).toBe(false);
});

test("the README shows the comment that it produces", () => {
  const lessFooter = demo("--format", "markdown").split("<sub>")[0];
  expect(fs.readFileSync("README.md", "utf8")).toContain(lessFooter);
});
