import { expect, test } from "vitest";
import { quoteValue, renameKey } from "../../src/checks/fixes.ts";
import { application, chart, review, stream } from "../support/review.ts";

const map = (data: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map\ndata:\n${data}\n`;
const web = { "argocd/web.yaml": stream(application("web")) };

test("a value that needs quotes has its edit, and applying it resolves the finding", async () => {
  const broken = map("  version: 1.10 # pinned").replaceAll("\n", "\r\n");
  const base = { ...web, "apps/web/map.yaml": map("  a: b") };
  const { plan } = await review(base, { "apps/web/map.yaml": broken });
  expect(plan.findings).toMatchObject([{ line: 6, fix: { column: 12, from: "1.10", to: '"1.10"' } }]);
  const fixed = await review(base, { "apps/web/map.yaml": broken.replace("1.10", plan.findings[0].fix!.to) });
  expect(fixed.plan.findings).toEqual([]);
});

test("a value that passes through a template has none, since the template would drop the quotes", async () => {
  const files = chart("apps/web", { "map.yaml": map("  port: {{ .Values.port }}") }, { port: "http" });
  const { plan } = await review({ ...web, ...files }, { "apps/web/values.yaml": "port: 80\n" });
  expect(plan.findings.map(({ rule, fix }) => [rule, fix])).toEqual([["invalid-object", undefined]]);
});

test.each([
  ["Pod", ["args", 0], "    - 80", 7],
  ["Pod", ["value"], "  - value: 80", 12],
  ["Pod", ["value"], "  other: 80", undefined],
  ["Pod", ["value"], "  value: 81", undefined],
  ["Pod", ["value"], "  env: { value: 80 }", undefined],
  ["Secret", ["value"], "  value: 80", undefined],
])("quoting in a %s at %j, on the line %j", (kind, path, line, column) => {
  expect(quoteValue({ kind, args: [80], value: 80 }, path)(line, `kind: ${kind}\n${line}`)?.column).toBe(column);
});

test("a key is renamed only where it starts its line", () => {
  const find = renameKey("replcas", "replicas");
  expect(find("  - replcas: 2", "")).toEqual({ column: 5, from: "replcas", to: "replicas" });
  expect(find("  note: replcas: 2", "")).toBeUndefined();
});
