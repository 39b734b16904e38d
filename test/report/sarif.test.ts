import fs from "node:fs";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { RULE_NAMES, SEVERITIES } from "../../src/model/rules.ts";
import { renderSarif } from "../../src/report/sarif.ts";
import { finding } from "./html/plans.ts";

const schema = JSON.parse(
  fs.readFileSync("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json", "utf8"),
);
// The schema's draft-04 header means nothing to this validator, and its keywords are the same in draft-07.
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile({
  ...schema,
  $schema: undefined,
  id: undefined,
});
const resultsOf = (...findings) => JSON.parse(renderSarif({ findings })).runs[0].results;

test("any findings give a log that passes SARIF's schema", () => {
  const text = fc.string({ unit: "binary" });
  const fields = {
    rule: fc.constantFrom(...RULE_NAMES),
    severity: fc.constantFrom(...SEVERITIES),
    message: text,
    file: text,
    line: fc.nat(3),
  };
  const any = fc.record({ ...fields, new: fc.boolean(), allowed: fc.option(text, { nil: undefined }) }).map(finding);
  const property = fc.property(fc.array(any), (findings) => {
    validate(JSON.parse(renderSarif({ findings })));
    expect(validate.errors).toBeNull();
  });
  fc.assert(property, { seed: 1 });
  expect(validate({ version: "2.1.0", runs: [{}] })).toBe(false);
});

test("a fault that two Applications share is one result, at its file and line", () => {
  expect(
    resultsOf(finding({ file: "a b/#1.yaml" }), finding({ file: "a b/#1.yaml", application: "web-staging" })),
  ).toMatchObject([
    {
      ruleId: "immutable-field",
      level: "error",
      locations: [{ physicalLocation: { artifactLocation: { uri: "a%20b/%231.yaml" }, region: { startLine: 7 } } }],
      properties: { applications: ["web-production", "web-staging"] },
    },
  ]);
});

test("old and accepted findings are marked so, and users' text makes no link", () => {
  expect(resultsOf(finding({ new: false }))).toMatchObject([{ baselineState: "unchanged" }]);
  expect(resultsOf(finding({ allowed: "--allow" }))).toMatchObject([{ suppressions: [{ kind: "external" }] }]);
  expect(resultsOf(finding({ message: "[a](b) {0}", application: undefined }))[0].message.text).toBe(
    "\\[a\\](b) {{0}}",
  );
});
