import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../src/support/json.ts";
import type { Files } from "../support/files.ts";
import { chart, configMap, faultOf, prepare, testRenderer } from "./support.ts";

const overlay = (base: string) => ({
  "app/kustomization.yaml": "resources: [../base]",
  "base/kustomization.yaml": base,
  "base/a.yaml": configMap("a"),
});
const withLibrary = chart(
  "app",
  "a: b",
  "dependencies:\n  - name: lib\n    version: 1.x\n    alias: other\n    repository: file://../lib",
);

describe.concurrent("a refusal names its file, its line and its cause", () => {
  it.each<[string, number | undefined, string, Files, JsonObject?]>([
    ["app/templates/settings.yaml", 6, "a is needed", chart("app", 'a: {{ required "a is needed" .Values.a }}')],
    ["app/templates/settings.yaml", 6, 'function "nope" not defined', chart("app", "a: {{ nope }}")],
    ["app/templates/settings.yaml", undefined, "YAML parse error", chart("app", "a: [")],
    [
      "app/templates/_a.tpl",
      2,
      "nil pointer",
      {
        ...chart("app", 'a: {{ include "a" . }}'),
        "app/templates/_a.tpl": '{{ define "a" }}\n{{ .Values.a.b }}{{ end }}',
      },
    ],
    [
      "app/templates/b.yaml",
      undefined,
      "'Kind' is missing",
      { ...chart("app", "a: b"), "app/templates/b.yaml": "a: b" },
    ],
    ["lib/templates/settings.yaml", 6, "broken", { ...withLibrary, ...chart("lib", 'a: {{ fail "broken" }}') }],
    ["app/Chart.yaml", 5, "directory lib not found", withLibrary],
    ["app/Chart.yaml", undefined, "version is required", { "app/Chart.yaml": "apiVersion: v2\nname: app" }],
    [
      "app/values.yaml",
      2,
      "mapping values are not allowed",
      { ...chart("app", "a: b"), "app/values.yaml": "a: 1\nb: c: d" },
    ],
    [
      "prod.yaml",
      2,
      "mapping values are not allowed",
      { ...chart("app", "a: b"), "prod.yaml": "a: 1\nb: c: d" },
      { helm: { valueFiles: ["/prod.yaml"] } },
    ],
    ["base/kustomization.yaml", 3, "gone.yaml does not exist", overlay("resources:\n- a.yaml\n- gone.yaml")],
    ["base/kustomization.yaml", undefined, 'unknown field "resorces"', overlay("resorces: [a.yaml]")],
    [
      "base/kustomization.yaml",
      undefined,
      "no resource matches",
      overlay(`resources: [a.yaml]\npatches: [{ patch: ${JSON.stringify(configMap("b", "{ key: hunter2 }"))} }]`),
    ],
    [
      "base/a.yaml",
      2,
      "mapping values are not allowed",
      { ...overlay("resources: [a.yaml]"), "base/a.yaml": "a: 1\nb: c: d" },
    ],
    [
      "base/a.yaml",
      undefined,
      "missing metadata.name",
      { ...overlay("resources: [a.yaml]"), "base/a.yaml": "apiVersion: v1\nkind: Secret\nstringData: { a: hunter2 }" },
    ],
    [
      "base/kustomization.yaml",
      undefined,
      "literal source",
      overlay("secretGenerator: [{ name: a, literals: [a=hunter2, hunter2] }]"),
    ],
    [
      "base/kustomization.yaml",
      undefined,
      "unable to parse",
      overlay("resources: [a.yaml]\npatches: [{ patch: 'stringData: hunter2' }]"),
    ],
    [
      "lib.libsonnet",
      2,
      "broken",
      { "app/a.jsonnet": "import '../lib.libsonnet'", "lib.libsonnet": "{\n  a: error 'broken' }" },
    ],
    ["app/a.jsonnet", 2, "Unknown variable: nope", { "app/a.jsonnet": "{\n  a: nope }" }],
    ["app/a.jsonnet", 1, "couldn't open import", { "app/a.jsonnet": "import 'gone'" }],
    ["app/a.yaml", 8, "invalid YAML", { "app/a.yaml": `${configMap("a")}---\nkind: Secret\nb: hunter2: d` }],
  ])("%s:%s %s", async (file, line, cause, files, source) => {
    const fault = await faultOf(prepare(files, { path: "app", ...source }));
    expect({ message: fault.message, file: fault.file, line: fault.line }).toEqual({
      message: expect.stringContaining(cause),
      file,
      line,
    });
    expect(fault.message).not.toMatch(/wetdiff-|\.\.\/values|hunter2|accumulation|\n/);
    expect(fault.message.length).toBeLessThan(300);
  });
});

it("tells the file that made each object", async () => {
  const side = await testRenderer().side({
    ...withLibrary,
    ...chart("lib", "a: b"),
    "plain/a.yaml": `${configMap("a")}---\n${configMap("b")}`,
    "plain/b.jsonnet": "{ kind: 'List', items: [{ kind: 'A' }] }",
  });
  const origins = async (path: string) =>
    (await (await side.prepare({ path })).render()).map(({ file, line }) => [file, line]);
  expect(await origins("app")).toEqual([
    ["lib/templates/settings.yaml", undefined],
    ["app/templates/settings.yaml", undefined],
  ]);
  expect(await origins("plain")).toEqual([
    ["plain/a.yaml", 1],
    ["plain/a.yaml", 7],
    ["plain/b.jsonnet", undefined],
  ]);
});

it("can give only the documents that match, as the same objects from the same files", async () => {
  const side = await testRenderer().side({
    ...chart("app", "a: b"),
    "app/crds/all.yaml": `---\n${configMap("first")}---\n${configMap("wanted")}`,
    "built/kustomization.yaml": "resources: [a.yaml]",
    "built/a.yaml": `${configMap("first")}---\n${configMap("wanted")}`,
  });
  for (const [path, file] of [
    ["app", "app/crds/all.yaml"],
    ["built", undefined],
  ]) {
    const preparation = await side.prepare({ path });
    const some = await preparation.render(/name: wanted/);
    expect(some.map((each) => each.file)).toEqual([file]);
    expect((await preparation.render())[1]?.object).toBe(some[0]?.object);
  }
});
