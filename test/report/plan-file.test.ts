import { expect, test } from "vitest";
import { UsageError } from "../../src/support/errors.ts";
import { parsePlan } from "../../src/report/plan-file.ts";
import { app, finding, plan } from "./html/plans.ts";

const PLAN = plan([app("web", "staging")], [finding()]);

test("a plan is read back as it was, with a BOM and CRLF too, less any unknown field", () => {
  const text = `\uFEFF${JSON.stringify({ ...PLAN, extra: 1 }, undefined, 2).replaceAll("\n", "\r\n")}`;
  expect(parsePlan(text, "plan.json")).toEqual(PLAN);
});

test.each([
  ['{"token": hunter2', "plan.json is not JSON"],
  ["[]", "plan.json is not a plan: its top level"],
  [JSON.stringify({ ...PLAN, schemaVersion: 2 }), "plan.json is a plan of format 2"],
  [
    JSON.stringify({ ...PLAN, findings: [{ ...finding(), rule: "hunter2" }] }),
    "plan.json is not a plan: findings.0.rule",
  ],
])("bad plan %# is refused by name, without quoting it", (text, message) => {
  const parse = () => parsePlan(text, "plan.json");
  expect(parse).toThrow(UsageError);
  expect(parse).toThrow(message);
  expect(parse).not.toThrow("hunter2");
});
